---
# A role that imports this one may give __drives_run, the result of begin_run, and __drives_needs, that of check_inputs.
- name: Find and guard the selected drives
  nvmefleet.bench.find_drives:
    run_id: "{{ __drives_run.run_id | string if __drives_run is defined else omit }}"
    format_to: "{{ __drives_needs.format_to | default(omit, true) }}"
    paging: "{{ __drives_needs.paging | default(omit, true) }}"
    spdk: "{{ __drives_needs.spdk | default(omit, true) }}"
    memory_only: "{{ __drives_needs.memory_only | default(false) }}"
    for_swap: "{{ __drives_needs.for_swap | default(false) }}"
  register: __drives_found

- name: Compare the drives across hosts  # noqa: run-once[task]
  nvmefleet.bench.compare_drives:
    drives_from: __drives_found
    folder: "{{ __drives_run.folder | default(omit) }}"
  run_once: true
  register: __drives_compared

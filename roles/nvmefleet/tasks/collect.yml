---
- name: Collect each host's record
  nvmefleet.bench.collect_run:
    run_id: "{{ __nvmefleet_run.run_id }}"
    folder: "{{ __nvmefleet_run.folder }}"
  register: __nvmefleet_collected

---
- name: Collect each host's results
  nvmefleet.bench.collect_run:
    run_id: "{{ __nvmefleet_run.run_id | string }}"  # Or jinja2_native would read 2026.10 as a number.
    folder: "{{ __nvmefleet_run.folder }}"
  register: __nvmefleet_collected

---
- name: Find and guard the selected drives
  nvmefleet.bench.find_drives:
  register: __drives_found

- name: Compare the drives across hosts  # noqa: run-once[task]
  nvmefleet.bench.compare_drives:
  run_once: true
  register: __drives_compared

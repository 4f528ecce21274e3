---
- name: Read the status of each host's run
  nvmefleet.bench.read_status:
  register: __nvmefleet_status

- name: Show the runs  # noqa: run-once[task]
  nvmefleet.bench.show_status:
    status_from: __nvmefleet_status
  run_once: true

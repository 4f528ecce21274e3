---
- name: Begin the run  # noqa: run-once[task]
  nvmefleet.bench.begin_run:
  run_once: true
  register: __nvmefleet_run

---
- name: Write the report and judge the fleet  # noqa: run-once[task]
  nvmefleet.bench.write_report:
  run_once: true
  when: not ansible_check_mode

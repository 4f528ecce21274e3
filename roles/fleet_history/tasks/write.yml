---
- name: Follow each drive over the runs  # noqa: run-once[task]
  nvmefleet.bench.write_history:
  delegate_to: "{{ fleet_report_archive_host | default('', true) or inventory_hostname }}"
  become: false
  run_once: true
  register: __fleet_history_written
  when: not ansible_check_mode

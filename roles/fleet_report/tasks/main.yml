---
- name: Write the report  # noqa: run-once[task]
  nvmefleet.bench.write_report:
  run_once: true
  register: __fleet_report_written
  when: not ansible_check_mode

# A task of its own, because Ansible drops the statistics of one that fails.
- name: Judge the fleet  # noqa: run-once[task]
  ansible.builtin.fail:
    msg: "{{ __fleet_report_written.msg }}"
  run_once: true
  when: __fleet_report_written.verdict | default('') == 'fail'

---
- name: Report now if no host is left  # noqa: run-once[task]
  ansible.builtin.include_tasks: no_host_left.yml
  run_once: true
  when:
    - ansible_play_hosts is falsy and not ansible_check_mode
    - awx_job_id is defined or awx_workflow_job_id is defined or fleet_report_slices | default(1) | int > 1

---
- name: Verify, precondition and measure each drive, and accept or reject it
  ansible.builtin.import_playbook: benchmark.yml
  vars:
    fleet_report_accept: true
    fio_matrix_stop_when_certain: true

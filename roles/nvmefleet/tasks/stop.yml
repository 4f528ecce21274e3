---
- name: Stop
  ansible.builtin.import_tasks: stop_and_collect.yml

- name: Report
  ansible.builtin.import_tasks: report_stopped.yml

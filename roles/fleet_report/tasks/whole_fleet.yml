---
- name: Let the verdict, not the lost hosts, decide the exit code
  ansible.builtin.meta: clear_host_errors
  when: not ansible_check_mode

- name: Report
  ansible.builtin.import_tasks: main.yml

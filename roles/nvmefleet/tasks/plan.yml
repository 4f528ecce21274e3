---
- name: Check the variables
  ansible.builtin.import_tasks: main.yml

- name: Plan
  ansible.builtin.import_tasks: plan_after_check.yml

---
- name: Plan
  ansible.builtin.import_tasks: plan.yml

- name: Measure
  ansible.builtin.import_tasks: measure.yml

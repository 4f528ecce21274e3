---
- name: Put preconditioning first in the plan
  ansible.builtin.set_fact:
    __precondition_method: "{{ precondition_method or 'auto' }}"

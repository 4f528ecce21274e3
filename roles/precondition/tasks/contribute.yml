---
# The plan is made in another role, which cannot see this one's parameters.
- name: Put preconditioning first in the plan
  ansible.builtin.set_fact:
    __precondition_given:
      precondition_method: "{{ precondition_method }}"
      precondition_fill: "{{ precondition_fill }}"
      precondition_round: "{{ precondition_round }}"
      precondition_format: "{{ precondition_format }}"
      precondition_power_on: "{{ precondition_power_on }}"

---
# The plan may be made in a later role, which cannot see this one's parameters.
- name: Put preconditioning first in the plan
  ansible.builtin.set_fact:
    __precondition_plan_roles: [precondition]
    __precondition_variables:
      precondition_method: "{{ precondition_method }}"
      precondition_fill_percent: "{{ precondition_fill_percent }}"
      precondition_round: "{{ precondition_round }}"
      precondition_format_bytes: "{{ precondition_format_bytes }}"
      precondition_sprandom: "{{ precondition_sprandom }}"
      precondition_power_on: "{{ precondition_power_on }}"

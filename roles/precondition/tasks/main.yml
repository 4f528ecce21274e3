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
      precondition_power_on: "{{ precondition_power_on }}"

# Idle flash recovers, so where fio_matrix follows, it runs our steps and its own without a pause.
- name: Run the plan, unless fio_matrix will
  ansible.builtin.include_role:
    name: nvmefleet.bench.nvmefleet
    tasks_from: run
  vars:
    __nvmefleet_plan_roles: [precondition]
    __precondition_next: [fio_matrix, spdk, diskspd]
  when: ansible_play_role_names | map('replace', 'nvmefleet.bench.', '') | intersect(__precondition_next) | length == 0

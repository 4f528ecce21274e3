---
- name: Precondition and measure
  ansible.builtin.import_role:
    name: nvmefleet.bench.nvmefleet
    tasks_from: run
  vars:
    __nvmefleet_plan_roles: [precondition, fio_matrix]

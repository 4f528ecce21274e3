---
- name: Plan and measure
  ansible.builtin.import_role:
    name: nvmefleet.bench.nvmefleet
    tasks_from: run
  vars:
    __nvmefleet_plan_roles: "{{ __precondition_plan_roles | default([]) + ['fio_matrix'] }}"
    fio_matrix_suites: [spdk]  # noqa: var-naming[no-role-prefix]

---
- name: Contribute to the plan
  ansible.builtin.import_tasks: contribute.yml

# Idle flash recovers, so where fio_matrix follows, it runs our steps and its own without a pause.
- name: Run the plan, unless fio_matrix will
  ansible.builtin.include_role:
    name: nvmefleet.bench.nvmefleet
    tasks_from: run
  vars:
    __nvmefleet_plan_roles: [precondition]
    __precondition_next: [fio_matrix, spdk, diskspd]
  when: ansible_play_role_names | map('replace', 'nvmefleet.bench.', '') | intersect(__precondition_next) | length == 0

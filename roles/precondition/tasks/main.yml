---
- name: Contribute to the plan
  ansible.builtin.import_tasks: contribute.yml

# Idle flash recovers, so where fio_matrix follows, it runs our steps and its own without a pause.
- name: Run the plan, unless fio_matrix will
  ansible.builtin.include_role:
    name: nvmefleet.bench.nvmefleet
    tasks_from: run
  vars:
    __precondition_alone: true
  when: ansible_play_role_names | intersect(['nvmefleet.bench.fio_matrix', 'fio_matrix']) | length == 0

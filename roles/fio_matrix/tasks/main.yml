---
- name: Plan and measure
  ansible.builtin.import_role:
    name: nvmefleet.bench.nvmefleet
    tasks_from: run

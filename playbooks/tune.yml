---
- name: Tune, without measuring
  hosts: "{{ 'all' if ansible_limit is defined else 'optane_hosts' }}"
  become: true
  gather_facts: false
  tasks:
    - name: Check the variables
      ansible.builtin.import_role:
        name: nvmefleet.bench.nvmefleet
        rolespec_validate: false

    - name: Tune
      ansible.builtin.import_role:
        name: nvmefleet.bench.nvmefleet
        tasks_from: tune

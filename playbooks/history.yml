---
- name: Require an inventory
  ansible.builtin.import_playbook: parts/require_inventory.yml

# These hosts are not contacted. They are here for their variables, and so that the recap can mark those that got worse.
- name: Follow each drive over the runs so far
  hosts: >-
    {{ 'all,localhost' if ansible_limit is defined
       else 'optane_hosts' if groups['optane_hosts'] | default([]) else 'localhost' }}
  gather_facts: false
  tasks:
    - name: Write the history
      ansible.builtin.import_role:
        name: nvmefleet.bench.fleet_history
        tasks_from: write

    - name: End the play if no host has to fail
      ansible.builtin.meta: end_play
      when: __fleet_history_written.host_failures | default({}) is falsy

    - name: Fail the job
      ansible.builtin.import_role:
        name: nvmefleet.bench.fleet_history
        tasks_from: fail

---
- name: Require an inventory
  ansible.builtin.import_playbook: parts/require_inventory.yml

# No host is contacted. They are here for their variables, and so that the recap can mark those that the findings name.
- name: Report on earlier runs and on other tools' files
  hosts: >-
    {{ 'all,localhost' if ansible_limit is defined
       else 'optane_hosts' if groups['optane_hosts'] | default([]) else 'localhost' }}
  gather_facts: false
  tasks:
    - name: Report
      ansible.builtin.import_role:
        name: nvmefleet.bench.fleet_report
        tasks_from: before_verdict_play
      tags: [fleet_report]

- name: Set the exit code
  ansible.builtin.import_playbook: parts/verdict.yml
  tags: [fleet_report]

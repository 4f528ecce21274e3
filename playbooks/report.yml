---
- name: Require an inventory
  ansible.builtin.import_playbook: parts/require_inventory.yml

# No host is contacted. One is only lent to the task, for its variables.
- name: Report on earlier runs and on other tools' files
  hosts: >-
    {{ 'all,localhost' if ansible_limit is defined
       else groups['optane_hosts'] | default([]) | first | default('localhost') }}
  gather_facts: false
  tasks:
    - name: Report
      ansible.builtin.import_role:
        name: nvmefleet.bench.fleet_report
        rolespec_validate: false

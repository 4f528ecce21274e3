---
- name: Require hosts
  ansible.builtin.import_playbook: parts/require_hosts.yml

- name: Add one setting at a time, and measure
  hosts: "{{ 'all' if ansible_limit is defined else 'optane_hosts' }}"
  become: true
  gather_facts: false
  tasks:
    - name: Climb
      ansible.builtin.import_role:
        name: nvmefleet.bench.ladder
        rolespec_validate: false

- name: Put each host's own tuning back
  ansible.builtin.import_playbook: tune.yml
  vars:
    __ladder_ending: true

- name: Report
  ansible.builtin.import_playbook: parts/report.yml

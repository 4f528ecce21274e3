---
- name: Require hosts
  ansible.builtin.import_playbook: parts/require_hosts.yml

- name: Create swap on the drives in drives_erase
  hosts: "{{ 'all' if ansible_limit is defined else 'optane_hosts' }}"
  become: true
  gather_facts: false
  tasks:
    - name: Make swap
      ansible.builtin.import_role:
        name: nvmefleet.bench.swap_tuning
        rolespec_validate: false
      tags: [swap_tuning]

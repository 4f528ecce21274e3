---
- name: Require hosts
  ansible.builtin.import_playbook: parts/require_hosts.yml

- name: Show where each host is in its run
  hosts: "{{ 'all' if ansible_limit is defined else 'optane_hosts' }}"
  become: true
  gather_facts: false
  tasks:
    - name: Read and show the status
      ansible.builtin.import_role:
        name: nvmefleet.bench.nvmefleet
        tasks_from: status

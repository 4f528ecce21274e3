---
- name: Require hosts
  ansible.builtin.import_playbook: parts/require_hosts.yml

- name: Stop the run, and keep what is finished
  hosts: "{{ 'all' if ansible_limit is defined else 'optane_hosts' }}"
  become: true
  gather_facts: false
  tasks:
    - name: Stop
      ansible.builtin.import_role:
        name: nvmefleet.bench.nvmefleet
        tasks_from: stop

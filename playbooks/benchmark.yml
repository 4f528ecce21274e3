---
- name: Require hosts
  ansible.builtin.import_playbook: parts/require_hosts.yml

- name: Precondition and measure, without tuning
  hosts: "{{ 'all' if ansible_limit is defined else 'optane_hosts' }}"
  become: true
  gather_facts: false
  tasks:
    - name: Measure
      block:
        - name: Plan and measure
          ansible.builtin.import_role:
            name: nvmefleet.bench.nvmefleet
            tasks_from: run
          vars:
            __precondition_given: {}
      always:
        - name: Report if no host is left
          ansible.builtin.import_role:
            name: nvmefleet.bench.nvmefleet
            tasks_from: always

- name: Report
  ansible.builtin.import_playbook: parts/report.yml

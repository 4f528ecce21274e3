---
- name: Precondition and measure, without tuning
  hosts: "{{ 'all' if ansible_limit is defined else 'optane_hosts' }}"
  become: true
  gather_facts: false
  tasks:
    - name: Precondition
      ansible.builtin.import_role:
        name: nvmefleet.bench.precondition
        tasks_from: contribute

    - name: Plan and measure
      ansible.builtin.import_role:
        name: nvmefleet.bench.nvmefleet
        tasks_from: run

- name: Report
  hosts: "{{ 'all' if ansible_limit is defined else 'optane_hosts' }}"
  gather_facts: false
  tasks:
    - name: Report
      ansible.builtin.import_role:
        name: nvmefleet.bench.fleet_report
        tasks_from: whole_fleet

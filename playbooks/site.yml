---
- name: Tune, precondition and measure
  hosts: "{{ 'all' if ansible_limit is defined else 'optane_hosts' }}"
  become: true
  gather_facts: false
  tasks:
    - name: Precondition
      ansible.builtin.import_role:
        name: nvmefleet.bench.precondition
        tasks_from: contribute

    - name: Plan
      ansible.builtin.import_role:
        name: nvmefleet.bench.nvmefleet
        tasks_from: plan

    - name: Tune
      ansible.builtin.import_role:
        name: nvmefleet.bench.nvmefleet
        tasks_from: tune

    - name: Measure
      ansible.builtin.import_role:
        name: nvmefleet.bench.nvmefleet
        tasks_from: measure

- name: Report
  hosts: "{{ 'all' if ansible_limit is defined else 'optane_hosts' }}"
  gather_facts: false
  tasks:
    - name: Report
      ansible.builtin.import_role:
        name: nvmefleet.bench.fleet_report
        tasks_from: whole_fleet

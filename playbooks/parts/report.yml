---
- name: Report
  hosts: "{{ 'all' if ansible_limit is defined else 'optane_hosts' }}"
  gather_facts: false
  tasks:
    - name: Report
      ansible.builtin.import_role:
        name: nvmefleet.bench.fleet_report
        tasks_from: before_verdict_play

- name: Set the exit code
  ansible.builtin.import_playbook: verdict.yml

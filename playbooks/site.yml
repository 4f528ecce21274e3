---
- name: Require hosts
  ansible.builtin.import_playbook: parts/require_hosts.yml

- name: Plan, and configure the next boot
  hosts: "{{ 'all' if ansible_limit is defined else 'optane_hosts' }}"
  become: true
  gather_facts: false
  tasks:
    - name: Plan and configure
      block:
        - name: Plan
          ansible.builtin.import_role:
            name: nvmefleet.bench.nvmefleet
            tasks_from: plan
          vars:
            __precondition_given: {}

        - name: Configure the next boot
          ansible.builtin.import_role:
            name: nvmefleet.bench.nvmefleet
            tasks_from: tune_boot
      always:
        - name: Report if no host is left
          ansible.builtin.import_role:
            name: nvmefleet.bench.nvmefleet
            tasks_from: always

- name: Reboot in batches
  ansible.builtin.import_playbook: parts/reboot.yml

- name: Tune and measure, all hosts together
  hosts: "{{ 'all' if ansible_limit is defined else 'optane_hosts' }}"
  become: true
  gather_facts: false
  tasks:
    - name: Tune and measure
      block:
        - name: Tune
          ansible.builtin.import_role:
            name: nvmefleet.bench.nvmefleet
            tasks_from: tune_runtime

        - name: Measure
          ansible.builtin.import_role:
            name: nvmefleet.bench.nvmefleet
            tasks_from: measure
      always:
        - name: Report if no host is left
          ansible.builtin.import_role:
            name: nvmefleet.bench.nvmefleet
            tasks_from: always

- name: Report
  ansible.builtin.import_playbook: parts/report.yml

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
        tasks_from: stop_and_collect

- name: Restore the usual boot settings on hosts that were in a ladder
  hosts: "{{ '__nvmefleet_in_a_ladder' if '__nvmefleet_in_a_ladder' in groups else '!all' }}"
  become: true
  gather_facts: false
  vars:
    __nvmefleet_tuning_goal: end_ladder
  tasks:
    - name: Check the variables
      ansible.builtin.import_role:
        name: nvmefleet.bench.nvmefleet
        rolespec_validate: false

    - name: Configure the next boot
      ansible.builtin.import_role:
        name: nvmefleet.bench.nvmefleet
        tasks_from: tune_boot

- name: Reboot in batches
  ansible.builtin.import_playbook: parts/reboot.yml
  vars:
    __nvmefleet_tuning_goal: end_ladder

- name: Restore the usual tuning on hosts that were in a ladder
  hosts: "{{ '__nvmefleet_in_a_ladder' if '__nvmefleet_in_a_ladder' in groups else '!all' }}"
  become: true
  gather_facts: false
  vars:
    __nvmefleet_tuning_goal: end_ladder
  tasks:
    - name: Tune
      ansible.builtin.import_role:
        name: nvmefleet.bench.nvmefleet
        tasks_from: tune_runtime

- name: Report
  hosts: "{{ 'all' if ansible_limit is defined else 'optane_hosts' }}"
  gather_facts: false
  tasks:
    - name: Report
      ansible.builtin.import_role:
        name: nvmefleet.bench.nvmefleet
        tasks_from: report_stopped

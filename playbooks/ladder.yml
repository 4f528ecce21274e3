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

- name: Try the hosts again that were lost on the way
  hosts: "{{ 'all' if ansible_limit is defined else 'optane_hosts' }}"
  gather_facts: false
  tasks:
    - name: Let them back in
      ansible.builtin.meta: clear_host_errors
      when: not ansible_check_mode

- name: Put each host's own tuning back
  ansible.builtin.import_playbook: tune.yml
  vars:
    __ladder_ending: true

- name: Report
  ansible.builtin.import_playbook: parts/report.yml

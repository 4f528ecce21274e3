---
- name: Require hosts
  ansible.builtin.import_playbook: parts/require_hosts.yml

- name: Add one setting at a time, and measure
  hosts: "{{ 'all' if ansible_limit is defined else 'optane_hosts' }}"
  become: true
  gather_facts: false
  tasks:
    - name: Run the ladder
      ansible.builtin.import_role:
        name: nvmefleet.bench.ladder
        rolespec_validate: false
      vars:
        __ladder_plan_roles: "{{ ['precondition'] | difference(ansible_skip_tags) }}"
      tags: [ladder]

- name: Try the hosts again that were lost on the way
  hosts: "{{ 'all' if ansible_limit is defined else 'optane_hosts' }}"
  gather_facts: false
  tasks:
    - name: Clear their errors
      ansible.builtin.meta: clear_host_errors
      when: not ansible_check_mode
      tags: [ladder]

- name: Put each host's own tuning back
  ansible.builtin.import_playbook: tune.yml
  vars:
    __nvmefleet_tuning_goal: end_ladder
  tags: [ladder]

- name: Report
  ansible.builtin.import_playbook: parts/report.yml
  tags: [fleet_report, ladder]

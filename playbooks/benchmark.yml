---
# A task that several roles share has the tags of those that are not skipped, so --skip-tags drops it only with them all.
- name: Require hosts
  ansible.builtin.import_playbook: parts/require_hosts.yml

- name: Precondition and measure, without tuning
  hosts: "{{ 'all' if ansible_limit is defined else 'optane_hosts' }}"
  become: true
  gather_facts: false
  tasks:
    - name: Measure
      vars:
        __nvmefleet_plan_roles: [precondition, fio_matrix]
        __nvmefleet_follows_tags: true
      block:
        - name: List the drives
          ansible.builtin.import_role:
            name: nvmefleet.bench.drives
            rolespec_validate: false
          when: "'drives' in ansible_run_tags"
          tags: [never, drives]

        - name: Plan and measure
          ansible.builtin.import_role:
            name: nvmefleet.bench.nvmefleet
            tasks_from: run
          tags: ["{{ ['precondition', 'fio_matrix'] | difference(ansible_skip_tags) or ansible_skip_tags }}"]
      always:
        - name: Report if no host is left
          ansible.builtin.import_role:
            name: nvmefleet.bench.nvmefleet
            tasks_from: always
          tags: [fleet_report, fio_matrix]

- name: Report
  ansible.builtin.import_playbook: parts/report.yml
  tags: [fleet_report, fio_matrix]

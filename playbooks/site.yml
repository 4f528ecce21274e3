---
# A task that several roles share has the tags of those that are not skipped, so --skip-tags drops it only with them all.
- name: Require hosts
  ansible.builtin.import_playbook: parts/require_hosts.yml

- name: Plan, and configure the next boot
  hosts: "{{ 'all' if ansible_limit is defined else 'optane_hosts' }}"
  become: true
  gather_facts: false
  tasks:
    - name: Plan and configure
      vars:
        __nvmefleet_plan_roles: [precondition, fio_matrix]
        __nvmefleet_follows_tags: true
      block:
        - name: Check the variables
          ansible.builtin.import_role:
            name: nvmefleet.bench.nvmefleet
            rolespec_validate: false
          tags:
            - >-
              {{ ['kernel_tuning', 'windows_tuning', 'cpu_tuning', 'irq_tuning', 'drives', 'precondition', 'fio_matrix']
                 | difference(ansible_skip_tags) or ansible_skip_tags }}

        - name: List the drives
          ansible.builtin.import_role:
            name: nvmefleet.bench.drives
            rolespec_validate: false
          when: "'drives' in ansible_run_tags"
          tags: [never, drives]

        - name: Plan
          ansible.builtin.import_role:
            name: nvmefleet.bench.nvmefleet
            tasks_from: plan_after_check
          tags: ["{{ ['precondition', 'fio_matrix'] | difference(ansible_skip_tags) or ansible_skip_tags }}"]

        - name: Configure the next boot
          ansible.builtin.import_role:
            name: nvmefleet.bench.nvmefleet
            tasks_from: tune_boot
          tags: ["{{ ['kernel_tuning', 'windows_tuning'] | difference(ansible_skip_tags) or ansible_skip_tags }}"]
      always:
        - name: Report if no host is left
          ansible.builtin.import_role:
            name: nvmefleet.bench.nvmefleet
            tasks_from: always
          tags: [fleet_report, fio_matrix]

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

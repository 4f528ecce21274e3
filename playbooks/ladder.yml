---
- name: Require hosts
  ansible.builtin.import_playbook: parts/require_hosts.yml

# The rungs would tune all the same, and the host would not get its own tuning back. Without the report, no failure shows.
- name: Refuse tags that would run only a part of the ladder
  hosts: "{{ '!all' if not __ladder_refused_tags else 'all' if ansible_limit is defined else 'optane_hosts' }}"
  gather_facts: false
  vars:
    __ladder_tuning_tags: [kernel_tuning, windows_tuning, cpu_tuning, irq_tuning, swap_tuning]
    __ladder_refused_tags: >-
      {{ ansible_run_tags | intersect(__ladder_tuning_tags)
         + ansible_skip_tags | intersect(__ladder_tuning_tags + ['fio_matrix', 'fleet_report']) }}
  tasks:
    - name: Say which tags a ladder accepts
      ansible.builtin.fail:
        msg: >-
          A ladder cannot be split by the tag {{ __ladder_refused_tags | first }}. Choose its settings with ladder_steps.
          You can use --skip-tags precondition or --tags fleet_report.
      tags: [ladder, "{{ ansible_run_tags | intersect(__ladder_tuning_tags) | difference(ansible_skip_tags) }}"]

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

- name: Retry the hosts that failed or were unreachable
  hosts: "{{ 'all' if ansible_limit is defined else 'optane_hosts' }}"
  gather_facts: false
  tasks:
    - name: Clear their errors
      ansible.builtin.meta: clear_host_errors
      when: not ansible_check_mode
      tags: [ladder]

- name: Restore each host's usual tuning
  ansible.builtin.import_playbook: tune.yml
  vars:
    __nvmefleet_tuning_goal: end_ladder
  tags: [ladder]

- name: Report
  ansible.builtin.import_playbook: parts/report.yml
  tags: [fleet_report, ladder]

---
# A task that several roles share has the tags of those that are not skipped, so --skip-tags drops it only with them all.
- name: Require hosts
  ansible.builtin.import_playbook: parts/require_hosts.yml

- name: Configure the next boot
  hosts: "{{ 'all' if ansible_limit is defined else 'optane_hosts' }}"
  become: true
  gather_facts: false
  tasks:
    - name: Check the variables
      ansible.builtin.import_role:
        name: nvmefleet.bench.nvmefleet
        rolespec_validate: false
      tags:
        - >-
          {{ ['kernel_tuning', 'windows_tuning', 'cpu_tuning', 'irq_tuning', 'swap_tuning']
             | difference(ansible_skip_tags) or ansible_skip_tags }}

    - name: Configure the next boot
      ansible.builtin.import_role:
        name: nvmefleet.bench.nvmefleet
        tasks_from: tune_boot
      tags: ["{{ ['kernel_tuning', 'windows_tuning'] | difference(ansible_skip_tags) or ansible_skip_tags }}"]

- name: Reboot in batches
  ansible.builtin.import_playbook: parts/reboot.yml

- name: Tune the running system
  hosts: "{{ 'all' if ansible_limit is defined else 'optane_hosts' }}"
  become: true
  gather_facts: false
  tasks:
    - name: Tune
      ansible.builtin.import_role:
        name: nvmefleet.bench.nvmefleet
        tasks_from: tune_runtime

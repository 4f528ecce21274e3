---
- name: Require an inventory
  ansible.builtin.import_playbook: require_inventory.yml

# Ansible would run on no host and exit with 0, and a nightly job would stay green.
- name: Stop if there is no host to act on
  hosts: "{{ '!all' if ansible_limit is defined or groups['optane_hosts'] | default([]) else 'localhost' }}"
  gather_facts: false
  tasks:
    - name: Say what is missing
      ansible.builtin.fail:
        msg: The inventory has no host in the group optane_hosts. Check -i, or name other hosts with -l.
      tags:
        - >-
          {{ ['kernel_tuning', 'windows_tuning', 'cpu_tuning', 'irq_tuning', 'swap_tuning', 'drives', 'precondition',
              'fio_matrix', 'ladder', 'fleet_report'] | difference(ansible_skip_tags) or ansible_skip_tags }}

---
# Ansible would run on no host and exit with 0, and a nightly job would stay green.
# The first condition is that of require_inventory.yml. It is repeated here so that the output has one play less.
- name: Check that the inventory has hosts to run on
  hosts: >-
    {{ undef('No host: check -i') if not (groups.all or ansible_limit | d('localhost') == 'localhost')
       else '!all' if ansible_limit is defined or groups['optane_hosts'] | default([]) else 'localhost' }}
  gather_facts: false
  tasks:
    - name: Say what is missing
      ansible.builtin.fail:
        msg: The inventory has no host in the group optane_hosts. Check -i, or name other hosts with -l.
      tags:
        - >-
          {{ ['kernel_tuning', 'windows_tuning', 'cpu_tuning', 'irq_tuning', 'swap_tuning', 'drives', 'precondition',
              'fio_matrix', 'ladder', 'fleet_report'] | difference(ansible_skip_tags) or ansible_skip_tags }}

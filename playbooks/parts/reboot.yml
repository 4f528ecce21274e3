---
- name: Reboot the hosts that need it, one first and then in batches
  hosts: "{{ '__nvmefleet_rebooting' if '__nvmefleet_rebooting' in groups else '!all' }}"
  order: sorted  # The group has them as their tasks happened to end.
  become: true
  gather_facts: false
  vars:
    __nvmefleet_canary: "{{ groups['__nvmefleet_rebooting'][0] | default('') }}"
  serial:
    - 1
    - "{{ hostvars[__nvmefleet_canary].__kernel_tuning_applied.reboot_batch | default(1) }}"
  # One host that fails ends the playbook. The callback then writes the report.
  any_errors_fatal: true
  tags: [kernel_tuning]
  tasks:
    - name: Reboot
      ansible.builtin.import_role:
        name: nvmefleet.bench.kernel_tuning
        tasks_from: reboot

---
- name: Configure the hosts that are not attaching to a run
  ansible.builtin.import_role:
    name: nvmefleet.bench.kernel_tuning
    tasks_from: configure
  vars:
    # Windows is tuned in the same task, so that a Linux host has no task to skip.
    __kernel_tuning_roles: "{{ ['kernel_tuning', 'windows_tuning'] | difference(__nvmefleet_checked.unselected) }}"
  when: not __nvmefleet_attaching

- name: Decide whether hosts may reboot  # noqa: run-once[task]
  nvmefleet.bench.allow_reboots:
    drives_from: __drives_found
    configured_from: __kernel_tuning_applied
    proven_from: __kernel_tuning_proven
  run_once: true
  register: __nvmefleet_reboots

- name: Gather the hosts that will reboot
  ansible.builtin.group_by:
    key: __nvmefleet_rebooting
  changed_when: false
  when: __kernel_tuning_applied.reboot | default(false) and not (__nvmefleet_reboots.held or ansible_check_mode)

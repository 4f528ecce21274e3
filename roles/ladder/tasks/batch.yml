---
# A loop cannot hold a play, so `serial` and `any_errors_fatal` are done by hand.
- name: Decide whether this batch may reboot  # noqa: run-once[task]
  nvmefleet.bench.allow_reboots:
    drives_from: __drives_found
    configured_from: __kernel_tuning_applied
    proven_from: __kernel_tuning_proven
    rebooting_from: __ladder_rebooting
    rung: "{{ __ladder_rung | string }}"
  run_once: true
  register: __ladder_batch_allowed

- name: Reboot this batch
  when: inventory_hostname in __ladder_batch and __ladder_batch_allowed.held is falsy
  block:
    - name: Note that the reboot has begun
      ansible.builtin.set_fact:
        __ladder_rebooting: true

    # Not imported: a task that is skipped would overwrite what an earlier batch's host had registered.
    - name: Reboot
      ansible.builtin.include_role:
        name: nvmefleet.bench.kernel_tuning
        tasks_from: reboot

    - name: Note that the host is back
      ansible.builtin.set_fact:
        __ladder_rebooting: false

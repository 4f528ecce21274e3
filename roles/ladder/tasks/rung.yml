---
- name: Decide which hosts measure the step {{ __ladder_rung }}
  ansible.builtin.set_fact:
    __ladder_ended: "{{ __ladder_cut_short }}"
    __ladder_measures: "{{ __ladder_rung in __nvmefleet_planned.rungs_left and not __ladder_cut_short }}"
  vars:
    __ladder_cut_short: "{{ __ladder_ended | default(false) or __nvmefleet_collected.cut_short | default(false) }}"

- name: Configure the next boot
  ansible.builtin.import_role:
    name: nvmefleet.bench.kernel_tuning
    tasks_from: configure
  when: __ladder_tunes

- name: Decide whether hosts may reboot  # noqa: run-once[task]
  nvmefleet.bench.allow_reboots:
    drives_from: __drives_found
    configured_from: __kernel_tuning_applied
    proven_from: __kernel_tuning_proven
    rebooting_from: __ladder_rebooting
    rung: "{{ __ladder_rung | string }}"
  run_once: true
  register: __ladder_reboots

- name: Reboot the hosts that need it, one first and then in batches
  ansible.builtin.include_tasks: batch.yml
  loop: "{{ __ladder_reboots.batches }}"
  loop_control:
    loop_var: __ladder_batch

- name: Tune the CPUs
  ansible.builtin.import_role:
    name: nvmefleet.bench.cpu_tuning
    rolespec_validate: false
  when: __ladder_tunes

- name: Tune the interrupts
  ansible.builtin.import_role:
    name: nvmefleet.bench.irq_tuning
    rolespec_validate: false
  when: __ladder_tunes

- name: Measure
  ansible.builtin.import_role:
    name: nvmefleet.bench.nvmefleet
    tasks_from: measure
  vars:
    __nvmefleet_measures: "{{ __ladder_measures }}"

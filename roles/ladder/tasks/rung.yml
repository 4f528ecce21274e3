---
- name: Decide who takes the rung {{ __ladder_rung }}
  ansible.builtin.set_fact:
    __ladder_ended: "{{ __ladder_cut_short }}"
    __ladder_measures: "{{ __ladder_rung in __nvmefleet_planned.rungs_left and not __ladder_cut_short }}"
  vars:
    __ladder_cut_short: "{{ __ladder_ended | default(false) or __ladder_collected.cut_short | default(false) }}"

- name: Configure the next boot
  ansible.builtin.import_role:
    name: nvmefleet.bench.kernel_tuning
    tasks_from: configure
  when: __ladder_tunes

- name: Decide whether hosts may reboot  # noqa: run-once[task]
  nvmefleet.bench.allow_reboots:
  run_once: true
  register: __ladder_reboots

- name: Reboot a canary, and then the others in batches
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

- name: Start each host's runner
  nvmefleet.bench.start_run:
  register: __nvmefleet_started
  when: __ladder_measures

- name: Wait without waking the hosts  # noqa: run-once[task]
  nvmefleet.bench.await_run:
  run_once: true

- name: Collect each host's record
  nvmefleet.bench.collect_run:
  register: __ladder_collected
  when: __ladder_measures

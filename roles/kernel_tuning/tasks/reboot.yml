---
# This host's turn may come hours after it was configured.
- name: Check that the host can boot and is not measuring
  nvmefleet.bench.tune: &about_to_reboot
    role: kernel_tuning
    goal: "{{ __nvmefleet_tuning_goal | default('apply') }}"
    rung: "{{ __nvmefleet_rung | default(omit) }}"
    deadline: "{{ __nvmefleet_checked.deadline | default(omit, true) }}"
    inputs_checked: true
    about_to_reboot: true
  register: __kernel_tuning_ready

- name: Drain the host
  ansible.builtin.include_tasks: "{{ __kernel_tuning_ready.drain_tasks }}"
  when: __kernel_tuning_ready.drain_tasks is truthy

# Draining takes time. And a trial's entry must not wait for someone else's reboot if draining fails.
- name: Check again, and set the entry for a trial boot
  nvmefleet.bench.tune:
    <<: *about_to_reboot
    reboots_now: true
  when: __kernel_tuning_ready.drain_tasks is truthy or __kernel_tuning_ready.trial_boot | default(false)

- name: Reboot
  ansible.builtin.reboot:
    msg: Reboot by nvmefleet.bench, for new boot settings
    reboot_timeout: "{{ __kernel_tuning_ready.reboot_timeout_s }}"

- name: Verify the drives and the settings, and make a trial boot permanent
  nvmefleet.bench.tune:
    role: kernel_tuning
    goal: "{{ __nvmefleet_tuning_goal | default('apply') }}"
    rung: "{{ __nvmefleet_rung | default(omit) }}"
    inputs_checked: true
    after_reboot: true
  register: __kernel_tuning_proven

- name: Return the host to service
  ansible.builtin.include_tasks: "{{ __kernel_tuning_ready.return_tasks }}"
  when: __kernel_tuning_ready.return_tasks is truthy

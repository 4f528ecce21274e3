---
- name: Set boot arguments and poll queues
  nvmefleet.bench.tune:
    role: kernel_tuning
  register: __kernel_tuning_applied

- name: Reboot
  ansible.builtin.reboot:
    msg: Reboot by nvmefleet.bench, for new boot settings
    reboot_timeout: "{{ __kernel_tuning_applied.reboot_timeout_s }}"
  when: __kernel_tuning_applied.reboot

- name: Prove the settings from the running kernel
  nvmefleet.bench.tune:
    role: kernel_tuning
  register: __kernel_tuning_proven
  when: __kernel_tuning_applied.reboot and not ansible_check_mode

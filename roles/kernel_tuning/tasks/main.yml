---
- name: Configure the next boot
  ansible.builtin.import_tasks: configure.yml

- name: Reboot, if that is needed and allowed
  ansible.builtin.include_tasks: reboot.yml
  when: __kernel_tuning_applied.reboot and not ansible_check_mode

---
- name: Have the guest switch itself off at its next boot
  ansible.builtin.command: systemctl set-default poweroff.target
  changed_when: true

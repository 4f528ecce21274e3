---
- name: Note the boot in which the host was drained or returned
  ansible.builtin.shell: cat /proc/sys/kernel/random/boot_id >>/root/drained-and-returned
  changed_when: true

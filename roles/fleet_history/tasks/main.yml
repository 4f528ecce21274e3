---
- name: Write the history
  ansible.builtin.import_tasks: write.yml

- name: Judge it
  ansible.builtin.import_tasks: fail.yml

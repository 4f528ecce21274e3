---
- name: Write the history
  ansible.builtin.import_tasks: write.yml

- name: Fail the job if drives got worse
  ansible.builtin.import_tasks: fail.yml

---
- name: Keep failed hosts from reporting again after their errors are cleared
  ansible.builtin.meta: end_host
  when: inventory_hostname not in ansible_play_hosts

- name: Report
  ansible.builtin.import_tasks: main.yml

- name: Clear host errors, so that the verdict decides the exit code
  ansible.builtin.meta: clear_host_errors
  when: not ansible_check_mode

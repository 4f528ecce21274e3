---
- name: Keep the hosts that were lost from reporting again, once their errors are cleared
  ansible.builtin.meta: end_host
  when: inventory_hostname not in ansible_play_hosts

- name: Report
  ansible.builtin.import_tasks: main.yml

- name: Let the verdict, not the lost hosts, decide the exit code
  ansible.builtin.meta: clear_host_errors
  when: not ansible_check_mode

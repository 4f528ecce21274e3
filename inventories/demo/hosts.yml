---
# Three "hosts" that are all this machine. Real fio on small scratch files; nothing is tuned, and no root is needed.
optane_hosts:
  hosts:
    demo1:
    demo2:
    demo3:
  vars:
    ansible_connection: local
    ansible_become: false
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
    nvmefleet_tuning: none
    nvmefleet_state_dir: "{{ inventory_dir }}/../../.demo/{{ inventory_hostname }}"
    nvmefleet_settle: 1
    drives_select:
      - file: "{{ nvmefleet_state_dir }}/scratch"
        size: 64M
    fio_matrix_runtime: 3

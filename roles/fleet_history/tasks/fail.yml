---
# A task of its own, because Ansible drops the statistics of one that fails.
- name: Fail the hosts whose drives got worse
  ansible.builtin.fail:
    msg: "{{ __fleet_history_written.host_failures[inventory_hostname] }}"
  when: inventory_hostname in __fleet_history_written.host_failures | default({})

---
- name: Destroy
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Remove the hosts' state and the results
      ansible.builtin.file:
        path: "{{ scenario_folder }}"
        state: absent

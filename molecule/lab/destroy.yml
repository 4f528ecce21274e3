---
- name: Destroy
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Stop the guests
      ansible.builtin.command:
        argv: ["{{ ansible_playbook_python }}", "{{ playbook_dir }}/machines/guests.py", down, "{{ lab_folder }}"]
      changed_when: true

---
- name: Create
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Build the image if it is not cached, and boot the guests
      ansible.builtin.command:
        argv: "{{ [ansible_playbook_python, playbook_dir ~ '/machines/guests.py', 'up', lab_folder] + lab_guests }}"
      changed_when: true

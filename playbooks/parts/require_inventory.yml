---
# -l leaves out even localhost, so no task could say this, and Ansible would exit with 0.
- name: Check that the inventory is not empty
  hosts: "{{ '!all' if groups.all or ansible_limit | d('localhost') == 'localhost' else undef('No host: check -i') }}"
  gather_facts: false

---
# Ends the playbook with an error, and marks no further host as failed. A finding that names no host of the play is
# counted against localhost, unless -l leaves that out.
- name: Fail the job
  hosts: "{{ '!all' if '__nvmefleet_failing' not in groups else 'all,localhost' if ansible_limit is defined else 'localhost' }}"
  gather_facts: false
  max_fail_percentage: -1  # Which even no failure exceeds.
  vars:
    __nvmefleet_failure: "{{ hostvars[groups['__nvmefleet_failing'][0]].__nvmefleet_fleet_failure }}"
  tasks:
    - name: Fail for what concerns the whole fleet  # noqa: run-once[task]
      ansible.builtin.fail:
        msg: "{{ __nvmefleet_failure }}"
      run_once: true
      when: inventory_hostname == 'localhost' and __nvmefleet_failure is truthy

---
# Only a job that fails runs this play, so a good one has no task to skip on each host. It ends the playbook with an
# error even if it marks no host. A finding that names no host of the run fails localhost, unless -l leaves that out.
- name: Set the exit code from the verdict
  hosts: >-
    {{ '!all' if '__nvmefleet_failing' not in groups else 'all,localhost' if ansible_limit is defined
       else 'optane_hosts,localhost' if 'optane_hosts' in groups else 'localhost' }}
  gather_facts: false
  max_fail_percentage: -1  # Which even no failure exceeds.
  vars:
    __nvmefleet_fleets: "{{ hostvars[groups['__nvmefleet_failing'][0]].__nvmefleet_fleet_failure }}"
    __nvmefleet_failure: >-
      {{ __fleet_report_written.host_failures[inventory_hostname]
         | default(__nvmefleet_fleets if inventory_hostname == 'localhost' else '') }}
  tasks:
    - name: Fail the hosts that the findings name
      ansible.builtin.fail:
        msg: "{{ __nvmefleet_failure }}"
      when: __nvmefleet_failure is truthy

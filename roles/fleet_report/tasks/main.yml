---
- name: Write the report
  ansible.builtin.import_tasks: write.yml

# A task of its own, because Ansible drops the statistics of one that fails. A role can fail a play only through
# its hosts, so a finding that names none of them fails them all.
- name: Fail the hosts that the findings name
  ansible.builtin.fail:
    msg: "{{ __fleet_report_host_failure or __fleet_report_fleet_failure }}"
  when: (__fleet_report_host_failure or __fleet_report_fleet_failure) is truthy
  any_errors_fatal: true

- name: End the play if the findings name only hosts that had dropped out
  ansible.builtin.meta: end_play
  when: __fleet_report_fails_job is truthy(convert_bool=true)

---
# For our own playbooks, in which parts/verdict.yml follows.
- name: Write the report
  ansible.builtin.import_tasks: write.yml

- name: Note that the job must fail  # noqa: run-once[task]
  ansible.builtin.add_host:
    name: "{{ inventory_hostname }}"
    groups: __nvmefleet_failing
    __nvmefleet_fleet_failure: "{{ __fleet_report_fleet_failure }}"
  changed_when: false
  when: __fleet_report_fails_job is truthy(convert_bool=true)

- name: Clear host errors, so that the verdict decides the exit code
  ansible.builtin.meta: clear_host_errors
  when: __fleet_report_fails_job is falsy(convert_bool=true) and not ansible_check_mode

- name: End the play, so that failed hosts do not report again
  ansible.builtin.meta: end_play

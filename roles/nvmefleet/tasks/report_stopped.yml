---
- name: Report
  ansible.builtin.import_role:
    name: nvmefleet.bench.fleet_report
    rolespec_validate: false
  when: __nvmefleet_ended.run_id is truthy

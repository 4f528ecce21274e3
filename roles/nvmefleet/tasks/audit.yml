---
- name: Check the variables
  ansible.builtin.import_tasks: main.yml

- name: Look at each host
  nvmefleet.bench.audit_host:
  register: __nvmefleet_audited

- name: Show and save the audit  # noqa: run-once[task]
  nvmefleet.bench.write_audit:
  run_once: true

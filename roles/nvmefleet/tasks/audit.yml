---
- name: Check the variables
  ansible.builtin.import_tasks: main.yml

- name: Audit each host
  nvmefleet.bench.audit_host:
  register: __nvmefleet_audited

- name: Show and save the audit  # noqa: run-once[task]
  nvmefleet.bench.write_audit:
    audits_from: __nvmefleet_audited
  run_once: true
  changed_when: false  # It writes only on the controller, and the recap would say that the first host has changed.

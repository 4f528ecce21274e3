---
- name: Begin the run  # noqa: run-once[task]
  nvmefleet.bench.begin_run:
    roles: "{{ __nvmefleet_checked.roles | default(__nvmefleet_plan_roles) }}"
    run_from: __nvmefleet_run
  run_once: true
  register: __nvmefleet_run
  changed_when: false  # It writes only on the controller, and the recap would say that the first host has changed.

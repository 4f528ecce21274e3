---
- name: Check the variables
  nvmefleet.bench.check_inputs:
  register: __nvmefleet_checked
  any_errors_fatal: true

---
- name: Check the variables
  nvmefleet.bench.check_inputs:
  register: __nvmefleet_checked

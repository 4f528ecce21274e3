---
- name: Check the variables
  nvmefleet.bench.check_inputs:

---
- name: Check the variables
  nvmefleet.bench.check_inputs:
    roles: "{{ __nvmefleet_plan_roles }}"
    follow_tags: "{{ __nvmefleet_follows_tags }}"
    variables: "{{ __precondition_variables | default({}) }}"
  register: __nvmefleet_checked
  any_errors_fatal: true

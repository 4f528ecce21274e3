---
- name: Set the power plan, services and features
  nvmefleet.bench.tune:
    role: windows_tuning
    inputs_checked: "{{ __nvmefleet_checked is defined }}"
  register: __windows_tuning_applied

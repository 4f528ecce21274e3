---
- name: Set the governor, turbo, idle states and hyper-threading
  nvmefleet.bench.tune:
    role: cpu_tuning
    goal: "{{ __nvmefleet_tuning_goal | default('apply') }}"
    rung: "{{ __nvmefleet_rung | default(omit) }}"
    inputs_checked: "{{ __nvmefleet_checked is defined }}"
  register: __cpu_tuning_applied

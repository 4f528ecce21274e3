---
- name: Set boot arguments and poll queues
  nvmefleet.bench.tune:
    role: "{{ __kernel_tuning_roles | default('kernel_tuning') }}"
    goal: "{{ __nvmefleet_tuning_goal | default('apply') }}"
    rung: "{{ __nvmefleet_rung | default(omit) }}"
    inputs_checked: "{{ __nvmefleet_checked is defined }}"
  register: __kernel_tuning_applied

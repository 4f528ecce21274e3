---
- name: Set irqbalance and interrupt affinity
  nvmefleet.bench.tune:
    role: irq_tuning
    goal: "{{ __nvmefleet_tuning_goal | default('apply') }}"
    rung: "{{ __nvmefleet_rung | default(omit) }}"
    inputs_checked: "{{ __nvmefleet_checked is defined }}"
  register: __irq_tuning_applied

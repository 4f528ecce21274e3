---
- name: Set irqbalance and interrupt affinity
  nvmefleet.bench.tune:
    role: irq_tuning
  register: __irq_tuning_applied

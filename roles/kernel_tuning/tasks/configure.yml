---
- name: Set boot arguments and poll queues
  nvmefleet.bench.tune:
    role: kernel_tuning
  register: __kernel_tuning_applied

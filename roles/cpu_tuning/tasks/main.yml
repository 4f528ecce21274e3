---
- name: Set the governor, turbo, idle states and hyper-threading
  nvmefleet.bench.tune:
    role: cpu_tuning
  register: __cpu_tuning_applied

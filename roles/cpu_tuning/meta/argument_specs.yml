---
argument_specs:
  main:
    short_description: Set the governor, turbo, idle states and hyper-threading, and keep them across reboots
    options:
      cpu_tuning_governor:
        description: >-
          The cpufreq governor. `unmanaged` keeps the host's own.
        type: str
        choices: [performance, powersave, schedutil, ondemand, conservative, unmanaged]
        default: performance
      cpu_tuning_disable_turbo:
        description: >-
          Switch turbo off. If unset, this is true only in the `benchmark` profile.
        type: bool
      cpu_tuning_disable_idle_states:
        description: >-
          Switch idle states off. If unset, this is true only in the `benchmark` profile.
        type: bool
      cpu_tuning_disable_smt:
        description: >-
          Switch hyper-threading off. If unset, this is true only in the `benchmark` profile.
        type: bool

---
# Described in meta/argument_specs.yml.
cpu_tuning_governor: performance
cpu_tuning_disable_turbo: null
cpu_tuning_disable_idle_states: null
cpu_tuning_disable_smt: null

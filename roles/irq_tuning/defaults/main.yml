---
# Described in meta/argument_specs.yml.
irq_tuning_disable_irqbalance: true
irq_tuning_affinity: null
irq_tuning_cpus: auto

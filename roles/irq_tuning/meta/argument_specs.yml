---
argument_specs:
  main:
    short_description: Stop irqbalance and move other devices' interrupts off the benchmark cores
    options:
      irq_tuning_disable_irqbalance:
        description: >-
          Stop and disable irqbalance.
        type: bool
        default: true
      irq_tuning_affinity:
        description: >-
          Move other devices' interrupts to `irq_tuning_cpus`. Unset: only in the `benchmark` profile.
        type: bool
      irq_tuning_cpus:
        description: >-
          Where they go, such as `0-3,16`. `auto` is the first core of each NUMA node, which fio leaves free,
          and one more for each 100 interrupts.
        type: str
        default: auto

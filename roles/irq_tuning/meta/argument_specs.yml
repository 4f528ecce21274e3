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
          Move other devices' interrupts to `irq_tuning_cpus`. This needs irqbalance to be disabled. If unset, this is
          true only in the `benchmark` profile.
        type: bool
      irq_tuning_cpus:
        description: >-
          The CPUs that get those interrupts, such as `0-3,16`. `auto` takes the first core of each NUMA node, which fio
          leaves free, and about one more core for each 100 interrupts.
        type: str
        default: auto

---
argument_specs:
  main:
    short_description: Measure what each tuning setting is worth
    options:
      ladder_steps:
        description: >-
          What to add to stock, one on top of the other: built-in names, or `{name:, <tuning variables>}`.
        type: list
        elements: raw
        default: [governor, irqbalance, affinity, poll_queues, rcu_nocbs, idle_states, turbo]

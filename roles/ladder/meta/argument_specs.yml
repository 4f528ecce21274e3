---
argument_specs:
  main:
    short_description: Measure the effect of each tuning setting
    options:
      ladder_steps:
        description: >-
          The settings to add, in order, each on top of those before it. Each item is the name of a built-in step, or
          `{name:, <tuning variables>}`.
        type: list
        elements: raw
        default: [governor, irqbalance, affinity, poll_queues, rcu_nocbs, idle_states, turbo]

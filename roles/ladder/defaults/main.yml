---
# Described in meta/argument_specs.yml.
ladder_steps: [governor, irqbalance, affinity, poll_queues, rcu_nocbs, idle_states, turbo]

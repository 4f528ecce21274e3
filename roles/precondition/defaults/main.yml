---
# Described in meta/argument_specs.yml.
precondition_method: auto
precondition_fill: 90
precondition_round: 60
precondition_format: null
precondition_power_on: warn

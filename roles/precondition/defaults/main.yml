---
# Described in meta/argument_specs.yml.
precondition_method: auto

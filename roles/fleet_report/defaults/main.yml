---
# Described in meta/argument_specs.yml.
fleet_report_max_missing: 0

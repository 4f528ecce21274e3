---
# Described in meta/argument_specs.yml.
fleet_report_sources: []
fleet_report_spec:
fleet_report_limits: []
fleet_report_baseline:
fleet_report_group_by: []
fleet_report_max_missing: 0

---
# Described in meta/argument_specs.yml.
fleet_report_sources: []
fleet_report_layout: null
fleet_report_spec:
fleet_report_limits: []
fleet_report_health: {}
fleet_report_accept: false
fleet_report_baseline:
fleet_report_group_by: []
fleet_report_max_missing: 0
fleet_report_fail_on: fail
fleet_report_slices: 1
fleet_report_archive_host: null
fleet_report_archive_dir: ~/nvmefleet-runs

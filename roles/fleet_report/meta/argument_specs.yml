---
argument_specs:
  main:
    short_description: Write the fleet's report and judge it
    options:
      fleet_report_max_missing:
        description: >-
          How many hosts may be unreachable, or have no drive, before the verdict is `fail`.
        type: int
        default: 0

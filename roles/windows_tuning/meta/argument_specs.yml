---
argument_specs:
  main:
    short_description: The power plan, services and features of Intel's Windows guide (preview)
    options:
      windows_tuning_settings:
        description: >-
          The names of the settings to apply. The others are restored to their original values. If unset, only
          `power_plan`, or all of them in the `benchmark` profile.
        type: list
        elements: str

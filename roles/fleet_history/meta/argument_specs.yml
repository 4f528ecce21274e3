---
argument_specs:
  main:
    short_description: Follow each drive over many runs, and fail for those that got worse
    options:
      fleet_history_sources:
        description: >-
          Run folders on the controller, or folders or globs of them. By default, the archive host's runs if there is
          such a host, and otherwise those in `nvmefleet_results_dir`.
        type: list
        default: []
      fleet_history_since:
        description: A run id or a date. What had changed by then is still shown, and no longer fails the job.
        type: str
      fleet_history_after_run:
        description: >-
          For the last node of an AWX workflow, whose result is the workflow's. It then also fails if the run before it did.
        type: bool
        default: false

---
argument_specs:
  main:
    short_description: Settings and steps that all roles share
    options:
      nvmefleet_run_id:
        description: >-
          Names the run, in letters, digits, `.`, `_` and `-`. Unset: the UTC time, or `awx-<workflow or job id>`. An
          id that a host knows attaches to that run.
        type: str
      nvmefleet_results_dir:
        description: >-
          The run's files go to `<this>/<run id>/` on the controller.
        type: str
        default: results
      nvmefleet_state_dir:
        description: >-
          The host's folder for plans, results and saved originals.
        type: str
        default: /var/lib/nvmefleet
      nvmefleet_tuning:
        description: >-
          The tuning profile. `none` changes nothing, whatever the tuning roles' switches say.
        type: str
        choices: [production, benchmark, none]
        default: production
      nvmefleet_settle:
        description: >-
          Seconds that a host is left alone after a visit from Ansible, before it measures.
        type: raw
        default: 15
      nvmefleet_fio:
        description: >-
          The fio program on the hosts. Only the default is installed when it is missing.
        type: str
        default: fio

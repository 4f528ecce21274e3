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
          Seconds that a host is left alone after Ansible's last task there, before it measures.
        type: raw
        default: 15
      nvmefleet_fio:
        description: >-
          The fio program on the hosts. Only the default is installed when it is missing.
        type: str
        default: fio
      nvmefleet_deadline:
        description: >-
          When the hosts stop by themselves and keep what is finished: a length from now (`4h`), or a time with its
          zone (`2027-01-31T05:00Z`). No reboot begins after it.
        type: str
      nvmefleet_textfile_dir:
        description: >-
          node_exporter's textfile folder on the hosts. Between points, the run's progress and finished figures go there.
        type: str
      nvmefleet_keep_runs:
        description: >-
          How many earlier runs stay on a host. Beyond that, one that was never collected stays for 90 days.
        type: int
        default: 20
      nvmefleet_max_drive_writes:
        description: >-
          How many times a run may write a drive's whole size. Scratch files are exempt.
        type: raw
        default: 15

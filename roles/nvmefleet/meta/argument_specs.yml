---
argument_specs:
  main:
    short_description: Variables and tasks that all roles share
    options:
      nvmefleet_run_id:
        description: >-
          The run's name, in letters, digits, `.`, `_` and `-`. If unset, the UTC time, or `awx-<workflow or job id>`.
          Give the id of an earlier run to attach to it.
        type: str
      nvmefleet_results_dir:
        description: >-
          The folder on the controller in which each run gets a folder, named after its id.
        type: str
        default: results
      nvmefleet_state_dir:
        description: >-
          The folder on each host for plans, results and the original values of settings.
        type: str
        default: /var/lib/nvmefleet
      nvmefleet_tuning:
        description: >-
          The tuning profile. `none` changes nothing, whatever the tuning roles' variables say.
        type: str
        choices: [production, benchmark, none]
        default: production
      nvmefleet_settle:
        description: >-
          Seconds that a host waits after Ansible's last task on it, before it measures.
        type: raw
        default: 15
      nvmefleet_fio:
        description: >-
          The fio program on the hosts. A missing fio is installed only if you keep the default.
        type: str
        default: fio
      nvmefleet_deadline:
        description: >-
          When the hosts stop by themselves, keeping their finished results. Give a duration from now (`4h`), or a time
          with its zone (`2027-01-31T05:00Z`). No reboot begins after it.
        type: str
      nvmefleet_textfile_dir:
        description: >-
          node_exporter's textfile folder on the hosts. Between points, each host writes its progress and finished
          results there.
        type: str
      nvmefleet_keep_runs:
        description: >-
          How many earlier runs a host keeps. An older run that no controller has collected is kept for 90 days.
        type: int
        default: 20
      nvmefleet_max_drive_writes:
        description: >-
          The wear limit, as the number of times that a run may write a drive's whole capacity. Scratch files are
          exempt.
        type: raw
        default: 15

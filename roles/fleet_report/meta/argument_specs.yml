---
argument_specs:
  main:
    short_description: Write the fleet's report and judge it
    options:
      fleet_report_sources:
        description: >-
          What `report.yml` reads: run folders, or other tools' output as files, folders or globs. By default, it reads
          this run.
        type: list
        default: []
      fleet_report_layout:
        description: >-
          Where the host and the drive are in the paths of the source files, as in `{host}/{drive}/*.json`. If it is
          unset, each file counts as one host.
        type: str
      fleet_report_spec:
        description: A built-in spec (`p4800x`, `etcd`), or a YAML file with a list of limits. It may differ by host.
        type: str
      fleet_report_limits:
        description: >-
          Limits such as `{point: "randread-*", metric: p99_ns, max: 20us}`, optionally with `model`, `direction` and
          `scope`. They may differ by host.
        type: list
        default: []
      fleet_report_health:
        description: >-
          Rules for SMART and the OCP log, as in `{temperature_c: {max: 70}, unsafe_shutdowns: {rise: 0}}`. They are merged
          with the built-in rules by key. Set a rule to null to remove it.
        type: raw
        default: {}
      fleet_report_accept:
        description: Whether the run is an acceptance test. `accept.yml` sets it.
        type: bool
        default: false
      fleet_report_baseline:
        description: >-
          The folder of an earlier run to compare with, or `previous` for the latest run on the archive host.
        type: str
      fleet_report_group_by:
        description: >-
          Splits the drives into groups, which the report compares. Outliers are found within each group. Give
          inventory variables such as `rack`, or `model`,
          `firmware`, `kernel`, `cpu_model`, `bios`, `governor`, `numa_node`, `link_width` and `link_speed`.
        type: list
        default: []
      fleet_report_max_missing:
        description: >-
          How many hosts may be unreachable, or have no drive, before the verdict is `fail`.
        type: int
        default: 0
      fleet_report_fail_on:
        description: The least severe verdict that fails the job.
        type: str
        choices: [fail, incomplete]
        default: fail
      fleet_report_slices:
        description: >-
          How many slices the AWX job has. Set it for the sliced job and for the job that merges the slices.
        type: int
        default: 1
      fleet_report_archive_host:
        description: >-
          A host to copy the run's folder to.
        type: str
      fleet_report_archive_dir:
        description: >-
          The folder on the archive host that holds the runs.
        type: str
        default: ~/nvmefleet-runs

---
argument_specs:
  main:
    short_description: Run a matrix of fio points on each drive
    options:
      fio_matrix_suites:
        description: >-
          The names of the suites to run, built in or your own. `[]` runs none.
        type: list
        elements: str
        default: [spec]
      fio_matrix_points:
        description: >-
          Further points, written with fio's options: `{rw:, bs:, iodepth:, numjobs:, ...}`. Each runs for 60 s unless
          it sets `runtime`.
        type: list
        elements: raw
        default: []
      fio_matrix_job_files:
        description: >-
          fio job files on the controller. Each item is a path, or `{path:, vars: {NAME: value}}` to fill in `${NAME}`.
        type: list
        elements: raw
        default: []
      fio_matrix_own_suites:
        description: >-
          Your own suites, as a mapping from name to suite.
        type: raw
        default: {}
      fio_matrix_repeats:
        description: >-
          How many times each point runs. If unset, once, or five times in a ladder.
        type: raw
      fio_matrix_runtime:
        description: >-
          Seconds to measure, for every point. If unset, each point keeps its own runtime.
        type: raw
      fio_matrix_ramp:
        description: >-
          Seconds to run before measuring, for every point. If unset, each point keeps its own ramp time.
        type: raw
      fio_matrix_stop_when_certain:
        description: >-
          End a point on a drive once it is certain whether the drive meets each limit, but not before a tenth of the
          runtime. This can miss rare stalls.
        type: bool
        default: false
      fio_matrix_paging_memory:
        description: >-
          The memory limit of a paging point, which maps twice this amount. If unset, the least of an eighth of the
          memory, a third of the swap and 8G, rounded down to a power of two.
        type: raw
      fio_matrix_pmbench:
        description: >-
          The pmbench program on the hosts. If set, paging points use it instead of fio.
        type: str

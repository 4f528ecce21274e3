---
argument_specs:
  main:
    short_description: Run a matrix of fio points on each drive
    options:
      fio_matrix_suites:
        description: >-
          Names of suites, built in or your own; `[]` for none.
        type: list
        elements: str
        default: [spec]
      fio_matrix_points:
        description: >-
          More points, in fio's words: `{rw:, bs:, iodepth:, numjobs:, ...}`. 60 s unless they say.
        type: list
        elements: raw
        default: []
      fio_matrix_job_files:
        description: >-
          fio job files on the controller: each a path, or `{path:, vars: {NAME: value}}` for `${NAME}`.
        type: list
        elements: raw
        default: []
      fio_matrix_own_suites:
        description: >-
          Your own suites, by name.
        type: raw
        default: {}
      fio_matrix_repeats:
        description: >-
          How often each point runs. Unset: once, or five times in a ladder.
        type: raw
      fio_matrix_runtime:
        description: >-
          Seconds to measure, for every point. Unset: the suite's.
        type: raw
      fio_matrix_ramp:
        description: >-
          Seconds to run before measuring, for every point. Unset: the suite's.
        type: raw
      fio_matrix_stop_when_certain:
        description: >-
          End a point on a drive once every limit on it is decided, but not before a tenth of its runtime.
        type: bool
        default: false
      fio_matrix_paging_memory:
        description: >-
          The memory that a paging point is allowed; it maps twice that. Unset: an eighth of the memory, a third of
          the swap or 8G, whichever is least, rounded down to a power of two.
        type: raw
      fio_matrix_pmbench:
        description: >-
          Your pmbench on the hosts, to measure paging with in fio's place.
        type: str

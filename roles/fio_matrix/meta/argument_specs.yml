---
argument_specs:
  main:
    short_description: Run a matrix of fio points on each drive
    options:
      fio_matrix_suites:
        description: >-
          Any of `quick`, `spec` and `qd_ladder`; `[]` for none.
        type: list
        elements: str
        default: [spec]
      fio_matrix_points:
        description: >-
          More points, in fio's words: `{rw:, bs:, iodepth:, numjobs:, ...}`. 60 s unless they say.
        type: list
        elements: raw
        default: []
      fio_matrix_runtime:
        description: >-
          Seconds to measure, for every point. Unset: the suite's.
        type: raw
      fio_matrix_ramp:
        description: >-
          Seconds to run before measuring, for every point. Unset: the suite's.
        type: raw

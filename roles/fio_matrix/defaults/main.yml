---
# Described in meta/argument_specs.yml.
fio_matrix_suites: [spec]
fio_matrix_points: []
fio_matrix_job_files: []
fio_matrix_own_suites: {}
fio_matrix_repeats: null
fio_matrix_runtime: null
fio_matrix_ramp: null
fio_matrix_stop_when_certain: false
fio_matrix_paging_memory: null
fio_matrix_pmbench: null

---
# Described in meta/argument_specs.yml.
nvmefleet_run_id: null
nvmefleet_results_dir: results
nvmefleet_state_dir: /var/lib/nvmefleet
nvmefleet_tuning: production
nvmefleet_settle: 15
nvmefleet_fio: fio
nvmefleet_deadline: null
nvmefleet_textfile_dir: null
nvmefleet_keep_runs: 20
nvmefleet_max_drive_writes: 15

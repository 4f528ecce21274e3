---
scenario_folder: "{{ lookup('env', 'MOLECULE_EPHEMERAL_DIRECTORY') }}/work"
# With one id, the second converge attaches and changes nothing.
nvmefleet_run_id: local
nvmefleet_results_dir: "{{ scenario_folder }}/results"
nvmefleet_state_dir: "{{ scenario_folder }}/{{ inventory_hostname }}"
fio_matrix_runtime: 1

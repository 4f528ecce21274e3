---
# How to reach the guests is in .lab/inventory, once they run.
all:
  vars:
    lab_folder: "{{ lookup('env', 'MOLECULE_PROJECT_DIRECTORY') }}/.lab"
    lab_guests: [guest1, guest2]
optane_hosts:
  hosts:
    guest1:
      nvmefleet_tuning: production
    guest2:
      nvmefleet_tuning: benchmark
      kernel_tuning_boot_args: [transparent_hugepage=never]
  vars:
    lab_serial: "{{ inventory_hostname | upper }}"
    drives_select: [{serial: "{{ lab_serial }}-BENCH"}]
    drives_erase: ["{{ lab_serial }}-BENCH"]
    kernel_tuning_reboot: true
    precondition_method: sequential
    nvmefleet_max_drive_writes: 100000  # The drives are tiny.
    fio_matrix_suites: [quick]
    fio_matrix_runtime: 5
    nvmefleet_run_id: lab
    nvmefleet_results_dir: "{{ lab_folder }}/results"
    nvmefleet_settle: 5

---
# The guests themselves are in .lab/inventory, once they run.
all:
  vars:
    lab_folder: "{{ lookup('env', 'MOLECULE_PROJECT_DIRECTORY') }}/.lab"
    lab_guests: "{{ lookup('env', 'LAB_GUESTS').split() }}"
optane_hosts:
  vars:
    lab_serial: "{{ inventory_hostname | upper }}"
    drives_select: [{serial: "{{ lab_serial }}-BENCH"}]
    drives_erase: ["{{ lab_serial }}-BENCH"]
    nvmefleet_tuning: benchmark
    kernel_tuning_poll_queues: 64
    kernel_tuning_reboot: true
    precondition_method: sequential
    nvmefleet_max_drive_writes: 100000  # The drives are tiny.
    fio_matrix_suites: []
    fio_matrix_points:
      - {name: libaio, rw: randread, ioengine: libaio}
      - {name: pvsync2, rw: randread, ioengine: pvsync2, hipri: true}
      - {name: io_uring, rw: randread, ioengine: io_uring, hipri: true}
    fio_matrix_runtime: 2
    nvmefleet_results_dir: "{{ lab_folder }}/results"
    nvmefleet_settle: 2

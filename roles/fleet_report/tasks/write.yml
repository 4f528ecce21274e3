---
- name: Fetch from the archive host  # noqa: run-once[task] ignore-errors
  nvmefleet.bench.archive:
    do: fetch
    run_from: __nvmefleet_run
  delegate_to: "{{ __fleet_report_archive }}"
  become: false
  run_once: true
  register: __fleet_report_fetched
  when: fleet_report_archive_host is truthy and not ansible_check_mode
  # The report is still written, and fails for it.
  ignore_errors: true
  ignore_unreachable: true

- name: Write the report  # noqa: run-once[task]
  nvmefleet.bench.write_report:
    run_from: __nvmefleet_run
    fetched: "{{ __fleet_report_fetched }}"
  run_once: true
  register: __fleet_report_written
  when: not ansible_check_mode

- name: Copy the run to the archive host  # noqa: run-once[task] ignore-errors
  nvmefleet.bench.archive:
    do: store
    folder: "{{ __fleet_report_written.folder }}"
  delegate_to: "{{ __fleet_report_archive }}"
  become: false
  run_once: true
  register: __fleet_report_stored
  when: __fleet_report_written.archives | default(false)
  # The job fails for it, and not the host that happens to run this task.
  ignore_errors: true
  ignore_unreachable: true

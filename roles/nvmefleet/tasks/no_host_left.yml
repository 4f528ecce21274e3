---
# No later play will run, and the callback, which reports in that case, cannot publish an artifact.
- name: Begin the run, so that the job that merges the slices learns why this one stopped
  ansible.builtin.include_tasks: begin.yml
  when: __nvmefleet_run is not defined and fleet_report_slices | default(1) | int > 1

- name: Report
  ansible.builtin.include_role:
    name: nvmefleet.bench.fleet_report
    tasks_from: write
  when: __nvmefleet_run.folder is defined

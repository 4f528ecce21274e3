---
- name: Stop each host's runner
  nvmefleet.bench.stop_run:
  register: __nvmefleet_stopped

- name: Show what was stopped  # noqa: run-once[task]
  nvmefleet.bench.show_stopped:
    stopped_from: __nvmefleet_stopped
  run_once: true
  register: __nvmefleet_ended

- name: Gather the hosts that have a ladder's settings
  ansible.builtin.group_by:
    key: __nvmefleet_in_a_ladder
  changed_when: false
  when: __nvmefleet_stopped.rung | default('') is truthy

- name: Keep the finished points
  when: __nvmefleet_ended.run_id is truthy
  block:
    - name: Open the run's folder  # noqa: run-once[task]
      nvmefleet.bench.begin_run:
        run_id: "{{ __nvmefleet_ended.run_id | string }}"
        run_from: __nvmefleet_run
        stopped_from: __nvmefleet_stopped
      run_once: true
      register: __nvmefleet_run
      changed_when: false  # It writes only on the controller.

    - name: Collect
      ansible.builtin.import_tasks: collect.yml
      when: __nvmefleet_ended.run_id in __nvmefleet_stopped.known

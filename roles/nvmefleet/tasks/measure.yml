---
- name: Run the plan
  when: not ansible_check_mode
  block:
    - name: Start each host's runner
      nvmefleet.bench.start_run:
        plan: "{{ __nvmefleet_planned.plan }}"
        folder: "{{ __nvmefleet_run.folder }}"
        drives: "{{ __drives_found }}"
        rung: "{{ __nvmefleet_rung.name | default('') | string }}"
        tuning_from: "{{ __nvmefleet_tuning_results }}"
        deadline: "{{ __nvmefleet_checked.deadline | default(omit, true) }}"
      register: __nvmefleet_started
      when: __nvmefleet_measures

    - name: Wait for the hosts to finish  # noqa: run-once[task]
      nvmefleet.bench.await_run:
        run: "{{ __nvmefleet_run }}"
        started_from: __nvmefleet_started
      run_once: true

    - name: Collect
      ansible.builtin.import_tasks: collect.yml
      when: __nvmefleet_measures

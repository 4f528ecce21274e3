---
- name: Run the plan
  when: not ansible_check_mode
  block:
    - name: Start each host's runner
      nvmefleet.bench.start_run:
      register: __nvmefleet_started

    - name: Wait without waking the hosts  # noqa: run-once[task]
      nvmefleet.bench.await_run:
      run_once: true

    - name: Collect each host's record
      nvmefleet.bench.collect_run:

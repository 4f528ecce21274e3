---
- name: Plan
  ansible.builtin.import_role:
    name: nvmefleet.bench.nvmefleet
    tasks_from: plan
  vars:
    __ladder_climbing: true
    __precondition_given: {}

- name: Climb
  when: not ansible_check_mode
  block:
    - name: Take each rung
      ansible.builtin.include_tasks: rung.yml
      loop: "{{ __nvmefleet_planned.rungs | map(attribute='name') }}"
      loop_control:
        loop_var: __ladder_rung

    - name: Collect the hosts that had no rung left
      nvmefleet.bench.collect_run:
      when: __nvmefleet_planned.rungs_left is falsy and __drives_found.attached
  rescue:
    - name: Leave the ladder, but stay in the playbook to be put back
      nvmefleet.bench.note_loss:
        reason: "{{ ansible_failed_result.msg | default('') }}"

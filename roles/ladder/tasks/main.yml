---
- name: Plan
  ansible.builtin.import_role:
    name: nvmefleet.bench.nvmefleet
    tasks_from: plan
  vars:
    __nvmefleet_plan_roles: "{{ __ladder_plan_roles + ['fio_matrix', 'ladder'] }}"

- name: Run the ladder's steps
  when: not ansible_check_mode
  block:
    - name: Run each step
      ansible.builtin.include_tasks: rung.yml
      loop: "{{ __nvmefleet_planned.rungs | map(attribute='name') }}"
      loop_control:
        loop_var: __ladder_rung
      vars:
        __nvmefleet_rung: "{{ __nvmefleet_planned.rungs | selectattr('name', 'eq', __ladder_rung) | first }}"

    - name: Collect from the hosts that had already finished every step
      ansible.builtin.import_role:
        name: nvmefleet.bench.nvmefleet
        tasks_from: collect
      when: __nvmefleet_planned.rungs_left is falsy and __drives_found.attached
  rescue:
    - name: Record the failure, and keep the host in the playbook to restore its usual tuning
      nvmefleet.bench.note_loss:
        reason: "{{ ansible_failed_result.msg | default('') }}"

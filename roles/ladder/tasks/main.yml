---
- name: Plan
  ansible.builtin.import_role:
    name: nvmefleet.bench.nvmefleet
    tasks_from: plan
  vars:
    __nvmefleet_plan_roles: "{{ __ladder_plan_roles + ['fio_matrix', 'ladder'] }}"

- name: Run the rungs
  when: not ansible_check_mode
  block:
    - name: Run each rung
      ansible.builtin.include_tasks: rung.yml
      loop: "{{ __nvmefleet_planned.rungs | map(attribute='name') }}"
      loop_control:
        loop_var: __ladder_rung
      vars:
        __nvmefleet_rung: "{{ __nvmefleet_planned.rungs | selectattr('name', 'eq', __ladder_rung) | first }}"

    - name: Collect the hosts that had no rung left
      ansible.builtin.import_role:
        name: nvmefleet.bench.nvmefleet
        tasks_from: collect
      when: __nvmefleet_planned.rungs_left is falsy and __drives_found.attached
  rescue:
    - name: Leave the ladder, but stay in the playbook to get the host's own tuning back
      nvmefleet.bench.note_loss:
        reason: "{{ ansible_failed_result.msg | default('') }}"

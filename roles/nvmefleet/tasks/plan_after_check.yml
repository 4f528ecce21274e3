---
- name: Begin the run
  ansible.builtin.import_tasks: begin.yml

- name: Find the drives
  ansible.builtin.import_role:
    name: nvmefleet.bench.drives
    rolespec_validate: false
  vars:
    __drives_run: "{{ __nvmefleet_run }}"
    __drives_needs: "{{ __nvmefleet_checked.needs }}"

- name: Make each host's plan
  nvmefleet.bench.make_plan:
    run: "{{ __nvmefleet_run }}"
    drives: "{{ __drives_found }}"
    compared: "{{ __drives_compared }}"
    roles: "{{ __nvmefleet_checked.roles }}"
    variables: "{{ __precondition_variables | default({}) }}"
    deadline: "{{ __nvmefleet_checked.deadline | default(omit, true) }}"
  register: __nvmefleet_planned

- name: Show the plan  # noqa: run-once[task]
  nvmefleet.bench.show_plan:
    run: "{{ __nvmefleet_run }}"
    drives_from: __drives_found
    plans_from: __nvmefleet_planned
    deadline: "{{ __nvmefleet_checked.deadline | default(omit, true) }}"
  run_once: true

- name: Install fio
  ansible.builtin.include_tasks: install.yml
  when: not (__drives_found.has_fio or ansible_check_mode)

---
- name: Check the variables
  ansible.builtin.import_tasks: main.yml

- name: Begin the run
  ansible.builtin.import_tasks: begin.yml

- name: Find the drives
  ansible.builtin.import_role:
    name: nvmefleet.bench.drives
    rolespec_validate: false
  vars:
    __drives_for: plan

- name: Make each host's plan
  nvmefleet.bench.make_plan:
  register: __nvmefleet_planned

- name: Show the plan  # noqa: run-once[task]
  nvmefleet.bench.show_plan:
  run_once: true

- name: Install fio
  ansible.builtin.include_tasks: install.yml
  when: not (__drives_found.has_fio or ansible_check_mode)

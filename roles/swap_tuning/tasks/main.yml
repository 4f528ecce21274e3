---
- name: Check the variables
  nvmefleet.bench.check_inputs:
  any_errors_fatal: true

- name: Find the drives
  ansible.builtin.import_role:
    name: nvmefleet.bench.drives
    rolespec_validate: false
  vars:
    __drives_needs:
      for_swap: true

- name: Create swap, and apply the paging settings
  nvmefleet.bench.tune:
    role: swap_tuning
    drives: "{{ __drives_found }}"
    compared: "{{ __drives_compared }}"
    inputs_checked: true
  register: __swap_tuning_applied

- name: Show the settings  # noqa: run-once[task]
  nvmefleet.bench.show_tuning:
  run_once: true

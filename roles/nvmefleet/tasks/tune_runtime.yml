---
- name: Tune the hosts that are not attaching to a run
  when: not __nvmefleet_attaching
  block:
    - name: Tune the CPUs
      ansible.builtin.import_role:
        name: nvmefleet.bench.cpu_tuning
        rolespec_validate: false
      tags: [cpu_tuning]

    - name: Tune the interrupts
      ansible.builtin.import_role:
        name: nvmefleet.bench.irq_tuning
        rolespec_validate: false
      tags: [irq_tuning]

- name: Remove the swap that nvmefleet created
  nvmefleet.bench.tune:
    role: swap_tuning
    goal: restore
    inputs_checked: true
  register: __swap_tuning_applied
  when: __nvmefleet_tuning_goal | default('apply') == 'restore'
  tags: [swap_tuning]

- name: Show the settings  # noqa: run-once[task]
  nvmefleet.bench.show_tuning:
    tuning_from: "{{ __nvmefleet_tuning_results }}"
    held: "{{ __nvmefleet_reboots.held | default('') }}"
  run_once: true
  tags:
    - >-
      {{ ['kernel_tuning', 'windows_tuning', 'cpu_tuning', 'irq_tuning', 'swap_tuning']
         | difference(ansible_skip_tags) or ansible_skip_tags }}

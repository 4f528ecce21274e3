---
# The task files of this role take these parameters, and pass them to the modules as arguments.
#   __nvmefleet_plan_roles   The roles that contribute to the plan: some of precondition, fio_matrix and ladder.
#   __nvmefleet_tuning_goal  apply, restore or end_ladder. The tuning roles take it too.
#   __nvmefleet_rung         The ladder's rung, with its name and variables. The tuning roles take it too.
#   __nvmefleet_measures     False for a host that sits out a rung.
__nvmefleet_plan_roles: [fio_matrix]
__nvmefleet_measures: true

__nvmefleet_tuning_results:
  - __kernel_tuning_applied
  - __kernel_tuning_proven
  - __cpu_tuning_applied
  - __irq_tuning_applied
  - __swap_tuning_applied
  - __windows_tuning_applied

__nvmefleet_attaching: >-
  {{ __drives_found.attached | default(false) and __nvmefleet_tuning_goal | default('apply') != 'end_ladder' }}

# Where two roles share a task, --tags leaves one out by naming only the other, and --skip-tags by naming it.
__nvmefleet_tagged_plan_roles: >-
  {{ (['precondition', 'fio_matrix'] | intersect(ansible_run_tags) or ['precondition', 'fio_matrix'])
     | difference(ansible_skip_tags) }}
__nvmefleet_tagged_boot_roles: >-
  {{ (['kernel_tuning', 'windows_tuning'] | intersect(ansible_run_tags) or ['kernel_tuning', 'windows_tuning'])
     | difference(ansible_skip_tags) }}

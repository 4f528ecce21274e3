---
# The task files of this role take these parameters, and pass them to the modules as arguments.
#   __nvmefleet_plan_roles   The roles that contribute to the plan: some of precondition, fio_matrix and ladder.
#   __nvmefleet_follows_tags Whether --tags and --skip-tags may take roles out of that list.
#   __nvmefleet_tuning_goal  apply, restore or end_ladder. The tuning roles take it too.
#   __nvmefleet_rung         The ladder's rung, with its name and variables. The tuning roles take it too.
#   __nvmefleet_measures     False for a host that sits out a rung.
__nvmefleet_plan_roles: [fio_matrix]
__nvmefleet_follows_tags: false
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

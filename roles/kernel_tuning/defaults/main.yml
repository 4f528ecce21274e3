---
# Described in meta/argument_specs.yml.
kernel_tuning_rcu_nocbs: true
kernel_tuning_poll_queues: 4
kernel_tuning_boot_args: []
kernel_tuning_reboot: false
kernel_tuning_reboot_timeout: 1200

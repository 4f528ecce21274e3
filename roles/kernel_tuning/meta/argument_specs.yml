---
argument_specs:
  main:
    short_description: Set boot arguments and NVMe poll queues, reboot if allowed, and verify them
    options:
      kernel_tuning_rcu_nocbs:
        description: >-
          Offload RCU callbacks from every CPU.
        type: bool
        default: true
      kernel_tuning_poll_queues:
        description: >-
          The number of NVMe poll queues, capped at the number of physical cores. 0 keeps the host's own setting.
        type: int
        default: 4
      kernel_tuning_boot_args:
        description: >-
          Further boot arguments. Each replaces all existing arguments with the same key.
        type: list
        elements: str
        default: []
      kernel_tuning_reboot:
        description: >-
          Whether a host may be rebooted.
        type: bool
        default: false
      kernel_tuning_trial_boot:
        description: >-
          Try new boot settings for one boot before they become permanent, so that a host which does not come back falls
          back to its old settings by itself.
        type: bool
        default: true
      kernel_tuning_reboot_timeout:
        description: >-
          Seconds that a host may take to come back from a reboot. A minute after that, a trial boot falls back.
        type: int
        default: 1200
      kernel_tuning_reboot_batch:
        description: >-
          How many hosts reboot together after the first one (the canary). Give a number, or a percentage of the hosts
          that need a reboot.
        type: str
        default: "1"
      kernel_tuning_reboot_max_down:
        description: >-
          If more hosts than this are unreachable or have failed an earlier reboot, no host is rebooted.
        type: int
        default: 0
      kernel_tuning_drain_tasks:
        description: >-
          A file of your tasks that takes a host out of service before its reboot.
        type: str
      kernel_tuning_return_tasks:
        description: >-
          A file of your tasks that puts a host back into service. It runs once the host is back, with all its drives
          and with its settings in effect.
        type: str

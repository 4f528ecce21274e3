---
argument_specs:
  main:
    short_description: Turn the drives in drives_erase into permanent swap
    options:
      swap_tuning_priority:
        description: >-
          The swap priority of all drives that this role turns into swap.
        type: int
        default: 10
      swap_tuning_disable_other_swap:
        description: >-
          Switch the host's other swap off, now and at each boot, if its pages fit in memory.
        type: bool
        default: false
      swap_tuning_memory:
        description: >-
          Set `vm.page-cluster=0` and `vm.watermark_scale_factor=400`, and switch off NUMA balancing and transparent
          huge pages.
        type: bool
        default: false
      swap_tuning_queues:
        description: >-
          On this role's swap drives, use `mq-deadline` with 64 requests of at most 32 KiB each.
        type: bool
        default: false
      swap_tuning_memory_drive_technology:
        description: >-
          Set this if the host runs under Intel Memory Drive Technology. The role then keeps transparent huge pages on,
          and does nothing else.
        type: bool
        default: false

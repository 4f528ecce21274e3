---
argument_specs:
  main:
    short_description: Measure drives through SPDK and through the kernel
    options:
      spdk_path:
        description: >-
          The folder of your SPDK build on the hosts. It must contain `build/`.
        type: str
      spdk_tool:
        description: >-
          Whether to measure with fio's SPDK engine or with `spdk_nvme_perf`. `auto` uses fio's engine if it was built.
        type: str
        choices: [auto, fio, perf]
        default: auto

"""The option of the steps that read the tuning roles' results."""

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = """
options:
  tuning_from:
    description: >-
      The names under which each host registered M(nvmefleet.bench.tune). The first two are the kernel's results
      from before and after its reboot.
    type: list
    elements: str
    default:
      - __kernel_tuning_applied
      - __kernel_tuning_proven
      - __cpu_tuning_applied
      - __irq_tuning_applied
      - __swap_tuning_applied
      - __windows_tuning_applied
"""

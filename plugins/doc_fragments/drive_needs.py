"""The options that say what a run needs of a host's drives."""

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = """
options:
  format_to:
    description: Fail unless each consented drive can be given sectors of this size.
    type: int
  for_swap:
    description: Whether the drives are to become swap, so that swap of ours is no obstacle.
    type: bool
    default: false
  paging:
    description: How paging is measured, if it is. The host's memory then becomes a target.
    type: dict
  spdk:
    description: The build, if SPDK is used. Fails unless each consented drive can be bound.
    type: dict
"""

"""The option of every step that works on a host."""

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = """
options:
  state_dir:
    description: The host's folder for plans, results and saved originals. By default, C(nvmefleet_state_dir).
    type: str
"""

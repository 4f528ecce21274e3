"""The option of every module that an action plugin runs on a host."""

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = """
options:
  state_dir:
    description: The host's folder for plans, results and saved originals.
    type: str
    required: true
"""

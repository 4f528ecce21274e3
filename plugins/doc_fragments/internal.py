"""The note on every module that is only a step of the roles."""

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = """
options: {}
notes:
  - This module is internal. It is a step of the collection's roles, so use those in a playbook of your own.
"""

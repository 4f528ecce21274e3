"""Refuse what Ansible itself lets pass: an inventory that was read in part, and a strategy that we cannot work with."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from ansible.inventory.manager import IGNORED

from ...module_utils._common.errors import BenchError
from .._common.text import join_names


def check_strategy(strategy: str) -> None:
    """Refuse a strategy that is not linear. `debug` and Mitogen's `mitogen_linear` are linear too."""
    if not strategy.endswith(("linear", "debug")):
        raise BenchError(
            f"The strategy {strategy} is not supported, because all hosts must plan and measure together. "
            "Set `strategy: linear` on the play, or take it out of ansible.cfg or ANSIBLE_STRATEGY."
        )


def check_inventory(variables: Mapping[str, Any]) -> None:
    """Refuse an inventory file that was not parsed.

    Ansible only warns, and goes on without that file's hosts and variables.
    """
    parsed = {
        os.path.abspath(source) for source in variables["hostvars"]._inventory._inventory.processed_sources if source
    }
    given = [source for source in variables["ansible_inventory_sources"] if "," not in source]
    unparsed = [path for source in given for path in _files(Path(source)) if os.path.abspath(path) not in parsed]
    if parsed and unparsed:  # With no inventory at all, report.yml still works.
        raise BenchError(
            f"Ansible could not parse the inventory {join_names(map(str, unparsed))}, so hosts or variables may be "
            "missing. Its warning above says why. Repair the file, or move it out of the inventory."
        )


def _files(source: Path) -> Iterator[Path]:
    if not source.is_dir():
        yield source
        return
    for child in source.iterdir():
        if not IGNORED.search(os.fsencode(child.name)):
            yield from _files(child)

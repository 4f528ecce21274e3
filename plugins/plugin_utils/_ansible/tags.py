"""Which roles --tags and --skip-tags leave out. A task that two roles share must know, and do only the other's part."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import Any

# The tags that the playbooks give the task that checks the variables. Any other tag of that task is inherited.
ROLE_TAGS = (
    *("kernel_tuning", "windows_tuning", "cpu_tuning", "irq_tuning", "swap_tuning"),
    *("drives", "precondition", "fio_matrix"),
)


def unselected_roles(task_tags: Collection[str], variables: Mapping[str, Any]) -> list[str]:
    """The roles whose tasks Ansible would skip, if they stood where this task does."""
    asked, skipped = variables["ansible_run_tags"], variables["ansible_skip_tags"]
    selects_all = any(tag in ("all", "tagged") or (tag in task_tags and tag not in ROLE_TAGS) for tag in asked)
    return [role for role in ROLE_TAGS if role in skipped or not (selects_all or role in asked)]

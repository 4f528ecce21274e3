"""The controller's code. An ansible-core that is too old is refused here, before an import fails in some other way."""

from __future__ import annotations

import platform

from ansible.errors import AnsibleError
from ansible.release import __version__ as core_version

OLDEST_CORE = (2, 16)  # Which needs Python 3.10, as this package does.

if tuple(map(int, core_version.split(".")[:2])) < OLDEST_CORE:
    raise AnsibleError(
        "nvmefleet.bench needs ansible-core 2.16 or later, on Python 3.10 or later. "
        f"This is ansible-core {core_version} on Python {platform.python_version()}. "
        "Upgrade it or, in AWX, choose a newer execution environment."
    )

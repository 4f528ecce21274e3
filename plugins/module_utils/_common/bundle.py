"""A runnable copy of our host-side code. Ansible deletes a module's payload as soon as the module returns."""

from __future__ import annotations

import inspect
import io
import sys
import zipfile
from typing import Callable

PACKAGE = "".join(__name__.partition(".module_utils")[:2])


def zipapp(main: Callable[[], None]) -> bytes:
    """A program for `python FILE` that calls `main`. The same code gives the same bytes."""
    entry = main.__module__.replace(PACKAGE, "nvmefleet")
    sources = {"__main__.py": f"from {entry} import {main.__name__}\n{main.__name__}()\n", "nvmefleet/__init__.py": ""}
    for name, module in list(sys.modules.items()):
        if name.startswith(f"{PACKAGE}."):
            path = name.replace(PACKAGE, "nvmefleet").replace(".", "/")
            if hasattr(module, "__path__"):
                sources[f"{path}/__init__.py"] = ""
            else:
                sources[f"{path}.py"] = inspect.getsource(module)
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as bundle:
        for path, source in sorted(sources.items()):
            bundle.writestr(zipfile.ZipInfo(path), source)
    return archive.getvalue()

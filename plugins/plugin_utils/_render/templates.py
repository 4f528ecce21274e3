"""The templates, styles and scripts of our pages. Each page is one file that needs no network."""

from __future__ import annotations

import base64
import functools
import hashlib
import json
import re
import zlib
from collections.abc import Iterable

import jinja2

from .._common.text import printable
from .._config.inputs import ROLES

PAGE = ROLES / "fleet_report" / "files" / "page"
PARTS = (
    "elements.js",
    "packed.js",
    "router.js",
    "export.js",
    "list.js",
    "plot.js",
)  # The scripts that any page can use.


def _typeset(value: object) -> object:
    is_text = isinstance(value, str) and not hasattr(value, "__html__")
    return re.sub(r"(?<=\d) us\b", "\u00a0\u00b5s", printable(str(value))) if is_text else value


@functools.cache
def template(name: str) -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(PAGE),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_typeset,
    )
    return environment.get_template(name)


@functools.cache
def style(name: str) -> str:
    return (PAGE / name).read_text(encoding="utf-8")


def scripted(scripts: Iterable[str], data: object) -> dict[str, str]:
    """A template's variables for its script, the hash by which the page allows that, and its packed data."""
    script = "\n".join((PAGE / name).read_text(encoding="utf-8") for name in scripts)
    return {
        "script": script,
        "script_hash": base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        # packed.js reads this. Base64 has no <, so no name can end the element that holds it.
        "data": base64.b64encode(zlib.compress(json.dumps(data, separators=(",", ":")).encode())).decode(),
    }

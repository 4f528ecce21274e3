"""The version of this collection."""

from __future__ import annotations

import functools
import json
from pathlib import Path

import yaml

ROOT = next(folder for folder in Path(__file__).resolve().parents if folder.name == "plugins").parent


@functools.cache
def collection_version() -> str:
    """An installed collection has MANIFEST.json, and a checkout has galaxy.yml."""
    manifest = ROOT / "MANIFEST.json"
    if manifest.exists():
        return str(json.loads(manifest.read_bytes())["collection_info"]["version"])
    return str(yaml.safe_load((ROOT / "galaxy.yml").read_bytes())["version"])

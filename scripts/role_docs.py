"""Write each role's table of variables into its README, from its argument spec. With --check, only compare."""

from __future__ import annotations

import json
import re
import sys
from pathlib import Path
from typing import Any

import yaml

ROLES = Path(__file__).resolve().parents[1] / "roles"
TABLE = re.compile(r"^\| Variable \|.*\n(\|.*\n)*", re.MULTILINE)


def row(name: str, option: dict[str, Any]) -> str:
    default = json.dumps(option["default"]).replace('"', "") if "default" in option else ""
    shown = "see below" if len(default) > 40 else f"`{default}`" if default else "unset"
    choices = " One of " + ", ".join(f"`{each}`" for each in option["choices"]) + "." if "choices" in option else ""
    return f"| `{name}` | {shown} | {option['description']}{choices} |\n"


def problems(role: Path, write: bool) -> list[str]:
    options = yaml.safe_load((role / "meta/argument_specs.yml").read_text())["argument_specs"]["main"]["options"]
    found = []
    if yaml.safe_load((role / "defaults/main.yml").read_text()) != {
        name: each.get("default") for name, each in options.items()
    }:
        found.append(f"{role.name}: defaults/main.yml and meta/argument_specs.yml differ")
    table = "| Variable | Default | Meaning |\n|---|---|---|\n" + "".join(row(*each) for each in options.items())
    readme = role / "README.md"
    updated, tables = TABLE.subn(lambda _match: table, readme.read_text())
    if write:
        readme.write_text(updated)
    if tables != 1 or updated != readme.read_text():
        found.append(f"{role.name}: the table in README.md is missing or stale; run `make docs`")
    return found


if __name__ == "__main__":
    sys.exit(
        "\n".join(each for role in sorted(ROLES.iterdir()) for each in problems(role, "--check" not in sys.argv)) or 0
    )

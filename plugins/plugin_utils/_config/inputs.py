"""The user's variables, typed and checked by the roles' argument specs.

Surveys and `-e key=value` give only strings, so "false", "300" and "a, b" mean what the typed values would.
"""

from __future__ import annotations

import difflib
import json
import math
import re
import time
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any, TypeVar

import yaml
from ansible.module_utils.common.validation import check_type_bool

from ...module_utils._common.errors import BenchError

Word = TypeVar("Word", bound=str)
ROLES = next(folder for folder in Path(__file__).resolve().parents if folder.name == "plugins").with_name("roles")
SPEC_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
SIZE = re.compile(r"(\d+(?:\.\d+)?) ?(?:([kmgt])i?)?b?", re.IGNORECASE)
SECONDS = {"ms": 0.001, "": 1, "s": 1, "m": 60, "h": 3600}
UNSET = object()


def _read_options() -> dict[str, dict[str, Any]]:
    specs = (yaml.load(path.read_bytes(), SPEC_LOADER) for path in sorted(ROLES.glob("*/meta/argument_specs.yml")))
    return {name: option for spec in specs for name, option in spec["argument_specs"]["main"]["options"].items()}


# Every variable of every role. Read on import, which is before Ansible forks for each host and task.
VARIABLES = _read_options()


def suggestion(word: object, known: Iterable[str]) -> str:
    choices = sorted(known)
    close = difflib.get_close_matches(str(word), choices, n=1, cutoff=0.7)
    return f"Did you mean {close[0]}?" if close else f"Choose from: {', '.join(choices)}."


def as_choice(value: object, where: str, choices: Iterable[Word]) -> Word:
    known = list(choices)
    if value not in known:
        raise BenchError(f"{where}: {value!r} is unknown. {suggestion(value, known)}")
    return known[known.index(value)]


def check_keys(given: Iterable[str], where: str, known: Collection[str], what: str) -> None:
    """Refuse an unknown key. `what` says what a known key is, such as "a key of a suite"."""
    unknown = sorted(set(given).difference(known))
    if unknown:
        raise BenchError(f"{where}: {unknown[0]} is not {what}. {suggestion(unknown[0], known)}")


def as_bool(value: object, where: str) -> bool:
    try:
        return bool(check_type_bool(str(value)))
    except TypeError:
        raise BenchError(f"{where}: {value!r} is neither true nor false.") from None


def as_int(value: object, where: str, least: int = 0, most: float = math.inf) -> int:
    """Read a whole number. Ansible's own conversion has no range, and what it accepts differs by version."""
    text = str(value).strip()
    if not re.fullmatch(r"[0-9]{1,18}", text) or not least <= int(text) <= most:
        limits = f"of at least {least}" if most == math.inf else f"from {least} to {most}"
        raise BenchError(f"{where}: {value!r} is not a whole number {limits}.")
    return int(text)


def as_amount(value: object, where: str) -> float:
    if not re.fullmatch(r"\d{1,12}(\.\d+)?", str(value).strip()) or not float(str(value)):
        raise BenchError(f"{where}: {value!r} is not a number above 0.")
    return float(str(value))


def as_seconds(value: object, where: str, least: float = 0) -> float:
    found = re.fullmatch(r"(\d{1,7}(?:\.\d+)?) ?(ms|s|m|h|)", str(value).strip())
    if not found or float(found[1]) * SECONDS[found[2]] < least:
        raise BenchError(f"{where}: {value!r} is not a time of at least {least:g} s, such as 300 or 5m.")
    return float(found[1]) * SECONDS[found[2]]


def as_deadline(value: object, where: str) -> float:
    """Read a deadline, as time.time().

    A time without a zone is refused: controller, hosts and user may each have another.
    """
    text = str(value).strip()
    if re.fullmatch(r"[\d.]+ ?[smh]", text):
        return time.time() + as_seconds(text, where)
    with suppress(ValueError):
        moment = datetime.fromisoformat(text.replace("Z", "+00:00"))
        if moment.tzinfo:
            return moment.timestamp()
    raise BenchError(
        f"{where}: {value!r} is neither a length, such as 4h, nor a time with its zone: 2027-01-31T05:00Z."
    )


def as_bytes(value: object, where: str) -> int:
    """Read a size. The prefixes are powers of 1024, as in fio."""
    found = SIZE.fullmatch(str(value).strip())
    size = float(found[1]) * 1024 ** " kmgt".index((found[2] or " ").lower()) if found else 0
    if not 1 <= size < 2**62:
        raise BenchError(f"{where}: {value!r} is not a size, such as 4096, 4k or 2G.")
    return int(size)


def as_text(value: object, where: str) -> str:
    if not isinstance(value, str):
        raise BenchError(f"{where}: {value!r} was not read as text, and YAML may have altered it. Put it in quotes.")
    return value.strip()


def as_list(value: object, where: str, separator: str = r"[,\n]") -> list[Any]:
    if isinstance(value, str) and value.lstrip().startswith(("[", "{", "- ")):
        try:
            value = yaml.load(value, yaml.BaseLoader)  # Every scalar stays text, so 0123 keeps its zero.
        except yaml.YAMLError as error:
            raise BenchError(f"{where} is neither JSON nor YAML: {' '.join(str(error).split())}") from error
    if isinstance(value, str):
        return [item.strip() for item in re.split(separator, value) if item.strip()]
    return value if isinstance(value, list) else [value]


def as_mapping(value: object, where: str, example: str) -> dict[str, Any]:
    """Read a dictionary, also from a survey's text. `example` goes on from "must map"."""
    (mapping,) = as_list(value, where) if isinstance(value, str) and value[:1] == "{" else [value]
    if not isinstance(mapping, dict):
        raise BenchError(f"{where} must map {example}.")
    return mapping


class Inputs:
    def __init__(self, lookup: Callable[[str], object]) -> None:
        """`lookup` gives a variable's templated value, or UNSET."""
        self._lookup = lookup

    def raw(self, name: str) -> Any:
        """The value as given. Null or empty means the default, unless that would do more than the user may mean."""
        option, value = VARIABLES[name], self._lookup(name)
        is_empty = value == "" and option["type"] != "list"
        is_invasive = "choices" in option or "_tuning_" in name
        if option.get("default") and (value is None or (is_empty and is_invasive)):
            advice = "Give it a value, or remove it to get the default."
            if "choices" in option:  # An INI inventory reads None as null.
                advice = f"Choose from: {', '.join(option['choices'])}."
            raise BenchError(f"{name} is {'empty' if is_empty else 'null'}. {advice}")
        if value is UNSET or value is None or is_empty:
            return option.get("default")
        return json.loads(json.dumps(value, default=str))  # Sheds Ansible's subclasses.

    def overridden(self, values: Mapping[str, object]) -> Inputs:
        return Inputs(lambda name: values[name] if name in values else self._lookup(name))

    def other(self, name: str) -> object:
        """A variable that is not ours, or UNSET."""
        return self._lookup(name)

    def __getitem__(self, name: str) -> Any:
        option, value = VARIABLES[name], self.raw(name)
        if value is None:
            return None
        kinds: dict[str, Callable[[object, str], object]] = {"bool": as_bool, "int": as_int, "list": as_list}
        if option["type"] in kinds:
            value = kinds[option["type"]](value, name)
        elif option["type"] == "str":
            if isinstance(value, (bool, list, dict)):
                raise BenchError(f"{name}: {value!r} is not text. Put it in quotes.")
            value = str(value).strip()
        return as_choice(value, name, option["choices"]) if "choices" in option else value

"""Read our own stored files, and check them against their declared shapes. They may have come from anywhere."""

from __future__ import annotations

import functools
import json
import re
import types
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal, NewType, Union, get_args, get_origin, get_type_hints, is_typeddict

from ...module_utils._common.errors import BenchError
from .._common.file_content import TOO_DEEP, check_depth, check_json_fits, read_text

Check = Callable[[Any], None]
Time = NewType("Time", str)
LARGEST_NUMBER = 1e30


def read_stored(path: Path, shape: type, upgrade: Check, newest_format: int | None = None) -> Any:
    """The file's value in the newest format, or None if there is no such file."""
    try:
        check_json_fits(text := read_text(path, errors="strict"))
        value = json.loads(text)
        if newest_format is not None and value["format"] not in range(1, newest_format + 1):
            raise BenchError(
                f"it has format {value['format']!r}; this version of nvmefleet.bench reads {newest_format}"
            )
        upgrade(value)
        if newest_format is not None:
            value["format"] = newest_format
        _checker(shape)(value)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except BenchError as error:
        raise BenchError(f"{path} cannot be read: {error}") from error
    except RecursionError as error:
        raise BenchError(f"{path} cannot be read: {TOO_DEEP}") from error
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise BenchError(f"{path} is damaged ({type(error).__name__}: {error})") from error
    return value


@functools.cache
def _checker(shape: Any) -> Check:
    if shape is Any:
        return _check_anything
    if shape is Time:
        return _check_time
    origin, parts = get_origin(shape), get_args(shape)
    if is_typeddict(shape):
        return _fields_checker(shape)
    if origin in (Union, types.UnionType):  # Something or None, or else plain types.
        first, others = _checker(parts[0]), {part: _checker(part) for part in parts[1:]}
        return lambda value: others.get(type(value), first)(value)
    if origin is Literal:
        return functools.partial(_check_choice, parts)
    if origin:
        return _members_checker(origin, _checker(parts[0]), _checker(parts[-1]))
    allowed = (int, float) if shape is float else (shape,)

    def check_scalar(value: Any) -> None:
        if type(value) not in allowed or (shape in (int, float) and not abs(value) < LARGEST_NUMBER):
            raise TypeError(f"{str(value)[:40]!r} is not a valid {shape.__name__}")

    return check_scalar


def _check_anything(value: Any) -> None:
    check_depth(value)
    json.dumps(value, allow_nan=False)


def _check_time(value: Any) -> None:
    if not re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", str(value), re.ASCII):
        raise ValueError(f"{str(value)[:40]!r} is not a time")


def _check_choice(choices: tuple[str, ...], value: Any) -> None:
    if value not in choices:
        raise ValueError(f"{str(value)[:40]!r} is none of {', '.join(choices)}")


def _members_checker(container: Any, check_member: Check, check_value: Check) -> Check:
    def check_members(value: Any) -> None:
        if container is not type(value):
            raise TypeError(f"{str(value)[:40]!r} is not a {container.__name__}")
        for member in value:  # A dict's members are its keys.
            check_member(member)
            if container is dict:
                check_value(value[member])

    return check_members


def _fields_checker(shape: Any) -> Check:
    checks = {name: _checker(field) for name, field in get_type_hints(shape).items()}

    def check_fields(value: Any) -> None:
        for name in shape.__required_keys__ - value.keys():
            raise KeyError(name)
        for name, member in value.items():
            checks.get(name, _check_anything)(member)

    return check_fields

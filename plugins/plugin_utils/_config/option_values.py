"""Read the values of fio's options. What comes out is put together anew, from numbers and known words."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial

from ...module_utils._common.errors import BenchError
from ...module_utils._model.workload import OptionValue
from .inputs import as_bool, as_bytes, as_choice, as_int

Reader = Callable[[object, str], OptionValue]  # From the user's value, and where that stands.

MICROSECONDS = {"us": 1, "usec": 1, "ms": 10**3, "msec": 10**3, "s": 10**6, "m": 60 * 10**6, "h": 3600 * 10**6}
MICROSECONDS |= {"sec": 10**6, "d": 86400 * 10**6}
LONGEST_US = 30 * MICROSECONDS["d"]
MOST_PARTS = 64
SIZE = re.compile(r"(?<![\w.])(\d{1,18})([kmgtp])(ib|i|b)?\b", re.IGNORECASE | re.ASCII)
STEADY_CRITERIA = ("iops", "iops_slope", "bw", "bw_slope")


def flag(value: object, where: str) -> int:
    return int(as_bool(value, where))


def whole(least: int = 0, most: int = 2**31 - 1) -> Reader:
    return partial(as_int, least=least, most=most)


def one_of(*words: str) -> Reader:
    return partial(as_choice, choices=words)


def sizes_written_out(text: str) -> str:
    """Write out each size in the value of an option. To fio, 4k, 4Ki and 4kB are 4096, and 4KiB is 4000."""

    def written_out(found: re.Match[str]) -> str:
        base = 1000 if (found[3] or "").lower() == "ib" else 1024
        return str(int(found[1]) * base ** " kmgtp".index(found[2].lower()))

    return SIZE.sub(written_out, text)


def size_or_zero(value: object, where: str) -> int:
    return 0 if str(value).strip() == "0" else as_bytes(value, where)


def size_or_share(value: object, where: str, least: int = 0, most_percent: int = 100) -> OptionValue:
    text = str(value).strip()
    if text.endswith("%"):
        percent = as_int(text[:-1], where, least, most_percent)
        return percent and f"{percent}%"
    return (as_bytes if least else size_or_zero)(value, where)


def time_us(value: object, where: str, unit: str = "s") -> int:
    """Read a time. `unit` is the one that fio gives a plain number."""
    found = re.fullmatch(r"([0-9]{1,13}(?:\.[0-9]{1,6})?) ?([a-z]*)", str(value).strip().lower())
    factor = MICROSECONDS.get(found[2] or unit) if found else None
    if not (found and factor and float(found[1]) * factor <= LONGEST_US):
        raise BenchError(f"{where}: {value!r} is not a time of up to 30 days, such as 500us, 20ms or 5s.")
    return round(float(found[1]) * factor)


def each_direction(read: Reader) -> Reader:
    """Allow a value for each of reads, writes and trims, as in `4k,8k`. One that is left empty keeps its default."""

    def read_list(value: object, where: str) -> OptionValue:
        parts = str(value).split(",")
        if len(parts) == 1:
            return read(value, where)
        if len(parts) > 3 or not "".join(parts).strip():
            raise BenchError(f"{where}: {value!r} must have one value each for reads, writes and trims, or fewer.")
        return ",".join(str(read(part, where)) if part.strip() else "" for part in parts)

    return read_list


def size_range(value: object, where: str) -> str:
    ends = re.split("[-:]", str(value))
    if len(ends) > 2:
        raise BenchError(f"{where}: {value!r} is not a range of sizes, such as 4k-64k.")
    sizes = [as_bytes(end, where) for end in ends]
    return f"{min(sizes)}-{max(sizes)}"


def size_split(value: object, where: str) -> str:
    """Read block sizes with their percentages, as in `4k/70:64k/30`."""
    return _split(str(value), where, as_bytes, partial(as_int, most=100), shares_at=1)


def distribution(value: object, where: str) -> str:
    name, _colon, rest = str(value).strip().partition(":")
    name = as_choice(name, where, ("random", "zipf", "pareto", "normal", "zoned", "zoned_abs"))
    if name.startswith("zoned"):
        extent = as_bytes if name == "zoned_abs" else partial(as_int, most=100)
        return f"{name}:{_split(rest, where, partial(as_int, most=100), extent, shares_at=0)}"
    if not re.fullmatch(r"([0-9]{1,3}(\.[0-9]{1,6})?(:[01](\.[0-9]{1,6})?)?)?", rest):
        raise BenchError(f"{where}: {value!r} is not a distribution, such as zipf:1.2 or zoned:60/10:40/90.")
    numbers = [float(number) for number in rest.split(":") if number]
    ranges = {"zipf": (0, 1000), "pareto": (0, 1), "normal": (-1, 100)}
    if numbers and (name not in ranges or not ranges[name][0] < numbers[0] < ranges[name][1]):
        raise BenchError(f"{where}: fio's {name} distribution cannot take {numbers[0]:g}.")
    return ":".join([name, *(f"{number:f}" for number in numbers)])


def steady_criterion(value: object, where: str) -> str:
    name, _colon, limit = str(value).strip().partition(":")
    share = re.fullmatch(r"([0-9]{1,3}(?:\.[0-9]{1,6})?)%", limit)
    return f"{as_choice(name, where, STEADY_CRITERIA)}:{f'{float(share[1]):f}%' if share else as_bytes(limit, where)}"


def _split(text: str, where: str, first: Reader, second: Reader, shares_at: int) -> str:
    """Read pairs such as `a/b:c/d`. The second of a pair may be left out, and fio then shares out what is left."""
    pairs = [part.partition("/")[::2] for part in text.strip().strip(":").split(":")]
    read = [(first(one, where), second(other, where) if other.strip() else "") for one, other in pairs]
    if len(read) > MOST_PARTS or sum(int(pair[shares_at] or 0) for pair in read) > 100:
        raise BenchError(f"{where}: {text!r} has more than {MOST_PARTS} parts, or more than 100 percent in all.")
    return ":".join(f"{one}/{other}" for one, other in read)

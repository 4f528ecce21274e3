"""The errors that users see without a traceback."""

from __future__ import annotations


class BenchError(Exception):
    """Says what went wrong and what to do about it."""


class AbsentError(BenchError):
    """The host has no drive to measure, or took no part: it is missing from the report, not broken."""


class WrongDataError(BenchError):
    """A drive read back other data than was written to it."""


def describe(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return str(error)

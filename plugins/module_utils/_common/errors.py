"""The errors that users see without a traceback."""

from __future__ import annotations

import errno

# What the block layer makes of a drive's errors. Others, such as EINVAL and ENOSPC, are about the request or the host.
DRIVE_ERRNOS = (errno.EIO, errno.ENODATA, errno.EILSEQ, errno.ETIMEDOUT, errno.EREMOTEIO, errno.ENODEV, errno.ENXIO)


class BenchError(Exception):
    """Says what went wrong and what to do about it."""


class AbsentError(BenchError):
    """The host has no drive to measure, or took no part: it is missing from the report, not broken."""


class WrongDataError(BenchError):
    """A drive read back other data than was written to it."""


class DriveIoError(BenchError):
    """A drive answered an I/O with an error."""


class NoAnswerError(BenchError):
    """A drive has vanished, or the tool that used it has hung."""


def describe(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return str(error)

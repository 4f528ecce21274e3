"""Spread work over the controller's cores. The results come in order, and are those that one core would give."""

from __future__ import annotations

import multiprocessing
import os
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from itertools import islice
from typing import Any, TypeVar

from ...module_utils._common.errors import BenchError

Item = TypeVar("Item")
Result = TypeVar("Result")
Show = Callable[[str], None]

MOST_WORKERS = 16  # One process takes in all their results, and could not keep up with more.
PROGRESS_EVERY_S = 10
OUT_OF_MEMORY = "The controller ran out of memory, or one of its processes was killed. Report on fewer files at a time."

_work: list[
    Callable[[int], Any]
] = []  # A forked worker inherits it, so neither the function nor its items are pickled.


def cores() -> int:
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(usable, MOST_WORKERS)


def in_parallel(function: Callable[[Item], Result], items: Sequence[Item], worthwhile: bool = True) -> Iterator[Result]:
    """As map(). What the function changes in memory may be lost, because it may run in another process."""
    workers = min(cores(), len(items)) if worthwhile else 1
    if workers < 2:
        yield from map(function, items)
        return
    _work.append(lambda index: function(items[index]))
    try:
        with ProcessPoolExecutor(workers, multiprocessing.get_context("fork")) as pool:
            waiting: Iterator[Future[Result]] = (pool.submit(_do, index) for index in range(len(items)))
            begun = deque(islice(waiting, 2 * workers))  # No more, or the results would pile up in memory.
            while begun:
                begun.extend(islice(waiting, 1))
                yield begun.popleft().result()
    except BrokenProcessPool as error:
        raise BenchError(OUT_OF_MEMORY) from error
    finally:
        _work.pop()


def in_batches(
    function: Callable[[Sequence[Item]], Result], items: Sequence[Item], size: int, show: Show | None, done: str
) -> Iterator[Result]:
    """Call the function on batches of the items, in parallel. `done` is as in "Read {} of {} files"."""
    batches = [items[start : start + size] for start in range(0, len(items), size)]
    shown_at = time.monotonic()
    for number, result in enumerate(in_parallel(function, batches), 1):
        yield result
        if show and number < len(batches) and time.monotonic() - shown_at >= PROGRESS_EVERY_S:
            shown_at = time.monotonic()
            show(done.format(f"{number * size:,}", f"{len(items):,}"))


def _do(index: int) -> Any:
    return _work[-1](index)

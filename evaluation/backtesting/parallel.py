"""Spreading a replay over the cores."""

import multiprocessing
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import Any, TypeVar

from django.db import connection
from tqdm import tqdm

T = TypeVar("T")


BATCH = 200


def in_parallel(
    work: Callable[[list[Any]], list[T]], items: Sequence[Any], title: str, *, size: int = BATCH, alone: bool = False
) -> Iterator[T]:
    """Does the work in batches on every core, and gives the results in order."""
    batches = [list(items[first : first + size]) for first in range(0, len(items), size)]

    def counted(results: Iterable[list[T]]) -> Iterator[T]:
        with tqdm(total=len(items), desc=title, unit="", disable=None) as progress:
            for batch in results:
                progress.update(len(batch))
                yield from batch

    if alone or len(batches) < 10:
        yield from counted(map(work, batches))
        return
    # Forked children inherit the scratch database's settings, and must not inherit the open connection.
    connection.close()
    pool = ProcessPoolExecutor(min(os.cpu_count() or 1, 8), mp_context=multiprocessing.get_context("fork"))
    try:
        yield from counted(pool.map(work, batches))
    finally:
        pool.shutdown(cancel_futures=True)

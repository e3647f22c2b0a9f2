"""Works on many issues at once: in batches, on several cores, or in threads while each waits for the network.

The work on a batch goes stage by stage: every issue is parsed, then every issue is scored, and so on. Each stage's
code and tables then stay in the processor's cache, which saves a quarter of the time of taking one issue after another.
"""

import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from math import ceil
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

BATCH_SIZE = 100
_FIRST_ITEMS = 8  # these are done before forking, so that the other processes inherit whatever the work loads
_LEAST_SHARE, _LARGEST_SHARE = 20, 300  # the items that are worth a process, and the most that one gets at a time
_MOST_PROCESSES = 4
_CHARACTERS_AN_ITEM = 10_000  # a batch of longer items is cut short, which bounds the memory
_worker = threading.local()  # in a forked process, this holds its work


def in_batches(
    items: Iterable[Item], length: Callable[[Item], int] = lambda _: 0, size: int = BATCH_SIZE
) -> Iterator[list[Item]]:
    """`length` counts an item's characters, where the items are streamed and only so many are to be held at a time."""
    items = iter(items)
    while True:
        batch, room = list[Item](), size * _CHARACTERS_AN_ITEM
        try:
            for item in islice(items, size):
                batch.append(item)
                if (room := room - length(item)) < 0:
                    break
        finally:  # the items before one that cannot be read still get their results
            if batch:
                yield batch
        if not batch:
            return


def on_every_core(
    work: Callable[[list[Item]], Iterable[Result]], items: Iterable[Item], length: Callable[[Item], int] = lambda _: 0
) -> Iterator[Result]:
    """Yield the results for each batch of the items in turn. The work must have no effect but its results.

    Forking is safe only on Linux and with one thread.
    """
    items, can_fork = iter(items), sys.platform == "linux" and threading.active_count() == 1
    cores = min(len(os.sched_getaffinity(0)), _MOST_PROCESSES) if can_fork else 1
    for batch in in_batches(islice(items, _FIRST_ITEMS if cores > 1 else None), length):
        yield from work(batch)
    for held in in_batches(items, length, cores * _LARGEST_SHARE):
        even_share = max(ceil(len(held) / cores), _LEAST_SHARE)
        yield from _shared(work, list(in_batches(held, length, min(even_share, BATCH_SIZE))), cores)


def _shared(work: Callable[[list[Item]], Iterable[Result]], batches: list[list[Item]], cores: int) -> list[Result]:
    """Work through the batches in forked processes, which inherit the work and the items, so only results are sent."""
    if (cores := min(cores, len(batches))) > 1:
        from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
        from multiprocessing import get_context

        pool = ProcessPoolExecutor(cores, get_context("fork"), _start_worker, (lambda place: [*work(batches[place])],))
        with suppress(BrokenProcessPool), pool:  # if a process is killed for want of memory, the work is done here
            return list(chain.from_iterable(pool.map(_work_at, range(len(batches)))))
    return list(chain.from_iterable(map(work, batches)))


def _start_worker(work: Callable[[int], Any]) -> None:
    """Keep the work where `_work_at` finds it. A worker leaves Ctrl-C to its parent, and ends when that does."""
    import signal
    from multiprocessing import parent_process

    def end_with_parent() -> None:
        parent_process().join()  # type: ignore[union-attr]
        os._exit(1)

    _worker.work = work
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()


def _work_at(place: int) -> Any:
    return _worker.work(place)


def look_ahead(
    work: Callable[[Item], Result],
    items: Iterable[Item],
    workers: int,
    still_wanted: Callable[[], int | None] = lambda: None,
) -> Generator[tuple[Item, Callable[[], Result]], None, None]:
    """Yield each item in order, with a function that returns its result or raises its error.

    `still_wanted` says how many more results the caller will use, so that no paid request is wasted. A caller that
    stops early should close the generator, which cancels the work that has not begun.
    """
    if workers == 1:
        yield from ((item, partial(work, item)) for item in items)
        return
    started: deque[tuple[Item, Callable[[], Result]]] = deque()
    pool = ThreadPoolExecutor(workers)
    try:
        for item in items:
            started.append((item, pool.submit(work, item).result))
            while started and len(started) >= min(2 * workers, still_wanted() or 2 * workers):
                yield started.popleft()
        yield from started
    finally:
        pool.shutdown(cancel_futures=True)

"""Works on many issues at once: on several cores, or in threads while each waits for the network."""

import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from functools import partial
from itertools import islice
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_FIRST_ITEMS = 8  # are done here, so that the other processes inherit whatever the work loads
_LEAST_SHARE, _LARGEST_SHARE = 20, 300  # items for one process
_MOST_PROCESSES = 4
_MOST_CHARACTERS = 10_000_000  # in the items that are held at one time


def on_every_core(
    work: Callable[[Item], Result], items: Iterable[Item], length: Callable[[Item], int] = lambda _: 0
) -> Iterator[Result]:
    """Like `map`, for work that has no effect but its result. Forking is safe only on Linux and with one thread.

    `length` counts an item's characters, where the items are streamed and only so many are to be held at a time.
    """
    items, can_fork = iter(items), sys.platform == "linux" and threading.active_count() == 1
    cores = min(len(os.sched_getaffinity(0)), _MOST_PROCESSES) if can_fork else 1
    yield from map(work, islice(items, _FIRST_ITEMS if cores > 1 else None))
    while True:
        batch, room = list[Item](), _MOST_CHARACTERS
        try:
            for item in islice(items, cores * _LARGEST_SHARE):
                batch.append(item)
                if (room := room - length(item)) < 0:
                    break
        finally:  # the items before one that cannot be read still get their results
            yield from _shared(work, batch, min(cores, len(batch) // _LEAST_SHARE + 1))
        if not batch:
            return


def _shared(work: Callable[[Item], Result], items: list[Item], cores: int) -> list[Result]:
    """The items are dealt out in turn, since costly ones often stand together."""
    with ExitStack() as stack:
        others = [_started(work, items[turn::cores], stack) for turn in range(1, cores)]
        shares = [list(map(work, items[::cores])), *(results() for results in others)]
    return [shares[place % cores][place // cores] for place in range(len(items))]


def _started(work: Callable[[Item], Result], items: list[Item], stack: ExitStack) -> Callable[[], list[Result]]:
    """Start a process on the items. If it fails, their work is done here, where its error can be raised."""
    import multiprocessing

    def send() -> None:
        receiver.close()
        with suppress(BaseException):
            sender.send(list(map(work, items)))

    def results() -> list[Result]:
        try:
            return list(receiver.recv())
        except (EOFError, OSError):
            return list(map(work, items))

    receiver, sender = multiprocessing.Pipe(duplex=False)
    process = multiprocessing.get_context("fork").Process(target=send)
    stack.enter_context(receiver)
    with sender, suppress(OSError):
        process.start()
        stack.callback(process.join)
        stack.callback(process.kill)
    return results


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

"""Works on the next few items in threads, while the caller deals with the current one."""

from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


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

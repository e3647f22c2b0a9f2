"""One issue against 160,000, and the cold start with the encoder: python -m benchmarks.related_speed FILE

FILE holds real issues with bodies. Their index is repeated to that size, each time with new keys for the terms that
only one issue has, so that the vocabulary grows as a real one does. The stored sentence vectors are random.
"""

import resource
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from typing import TypeVar

import numpy as np

from benchmarks.figure import Figure, report_on_file
from triage.assemble import ClassifierSettings, assemble
from triage.config import load_config
from triage.config.playbook import DEFAULT_ENCODER
from triage.issue import Issue
from triage.model import Model, load_model
from triage.model.encoder import Vectors, load_encoder
from triage.model.features import Excerpt, Vocabulary
from triage.model.index import STILL_OPEN, Index, Pointers, Records
from triage.read.facts import Facts

SIZE = 160_000
_QUERIES = 30
_COLD_RUNS = 3
Result = TypeVar("Result")


def measure(source: Path, directory: Path) -> Iterator[Figure]:
    config = _configuration(directory / "large", with_encoder=True)
    queries = _in_new_process(_write_large_model, source, config)
    loading, seconds, megabytes = _in_new_process(_plan_each, config, queries)
    name = f"One issue against {SIZE:,}, encoder loaded"
    measured = f"{median(seconds):.2f} s, at most {max(seconds):.2f} s, after {loading:.2f} s of loading"
    yield Figure(name, measured, "0.3 s", median(seconds) < 0.3)
    yield Figure(f"{name}, peak memory", f"{megabytes:.0f} MB", "600 MB", megabytes < 600)
    yield _cold_starts(directory)


def _configuration(folder: Path, *, with_encoder: bool) -> Path:
    """PyTorch's, with its model."""
    folder.mkdir()
    encoder = f'[related]\nencoder = "{DEFAULT_ENCODER}"\n' * with_encoder
    (folder / "playbook.toml").write_text(f'extends = "pytorch"\n{encoder}')
    return folder


def _in_new_process(function: Callable[..., Result], *arguments: object) -> Result:
    """So that building the index does not count in the memory of using it."""
    with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def _write_large_model(source: Path, folder: Path) -> list[Issue]:
    """Returns issues that are not in the index."""
    from triage.model.training.indexing import build_index
    from triage.read.history import read_history

    config = load_config(folder)
    issues = [Issue(each.number, each.title, each.body, each.labels) for each in read_history([source])]
    excerpts = [Excerpt.of(Facts(issue, config.playbook).parts) for issue in issues[:-_QUERIES]]
    small, encoder = build_index(issues[:-_QUERIES], excerpts, None), load_encoder(config, sys.exit)
    if not (small and encoder and config.model_path):
        sys.exit(f"{source} has too few issues.")
    chance, dimensions = np.random.default_rng(0), len(encoder.encode_text(""))
    values = chance.integers(-127, 128, (SIZE, dimensions), dtype=np.int8)
    vectors = Vectors(np.array(encoder.identity), np.arange(SIZE, dtype=np.uint64), values)
    model: Model = replace(load_model(config.model_path), index=replace(_repeated(small), vectors=vectors))
    model.save(folder / "model.npz")
    return [replace(issue, number=SIZE + place + 1, labels=()) for place, issue in enumerate(issues[-_QUERIES:])]


def _repeated(small: Index) -> Index:
    from scipy.sparse import coo_array

    from triage.model.training.examples import as_table

    count, lengths = len(small.numbers), np.diff(small.postings.starts)
    turns = np.arange(-(-SIZE // count), dtype=np.uint32)[:, None]
    all_keys = small.vocabulary.keys ^ turns * (lengths <= 1)
    keys, first, rows = np.unique(all_keys, return_index=True, return_inverse=True)
    rows = np.repeat(rows.reshape(all_keys.shape), lengths, axis=1)
    columns = small.postings.columns + turns * count
    values = np.broadcast_to(small.postings.values, columns.shape)
    kept = columns < SIZE
    postings = coo_array((values[kept], (rows[kept], columns[kept])), shape=(len(keys), SIZE)).tocsr()
    entry_starts = np.cumsum([0, *np.resize(np.diff(small.entry_starts), SIZE)])
    numbers = np.arange(1, SIZE + 1)
    pointing = numbers[3::4]  # maintainers answer one issue in four by naming an older one
    return Index(
        numbers=numbers,
        vocabulary=Vocabulary(keys, small.vocabulary.rarity[first % len(lengths)]),
        postings=as_table(postings),
        entries=np.resize(small.entries, entry_starts[-1]),
        entry_starts=entry_starts,
        records=Records(
            errors=np.resize(small.records.errors, SIZE),
            originals=np.where(numbers % 20 == 0, numbers // 2, 0),  # one issue in twenty is a duplicate
            open_until=np.where(numbers % 10 == 0, STILL_OPEN, numbers),
            by_maintainer=numbers % 3 == 0,
        ),
        pointers=Pointers(pointing, pointing // 2, *np.full((2, len(pointing)), 1.5, dtype=np.float32)),
    )


def _plan_each(folder: Path, issues: list[Issue]) -> tuple[float, list[float], float]:
    """The seconds to load, the seconds for each whole plan, and the peak megabytes."""
    moments = [time.perf_counter()]
    pipeline = assemble(load_config(folder), ClassifierSettings("local"), None, sys.exit)
    moments.append(time.perf_counter())
    for issue in issues:
        if not pipeline.plan(issue).related:
            sys.exit(f"Nothing is related to {issue.title!r}, so its time means nothing.")
        moments.append(time.perf_counter())
    loading, *seconds = np.diff(moments).tolist()
    return (
        loading,
        seconds,
        resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3),
    )


def _cold_starts(directory: Path) -> Figure:
    """From an event to labels on a new runner, which installs the libraries and downloads the encoder."""
    from benchmarks.event import _cold_start
    from tests.action.harness import example, step_environment
    from tests.fakes.github import FakeGitHub
    from tests.live.harness import label_names
    from triage.github.client import SystemClock

    seconds: dict[bool, list[float]] = {False: [], True: []}
    with FakeGitHub(SystemClock()) as github:
        repository = github.add_repository("pytorch/pytorch", label_names())
        for run, with_encoder in enumerate([False, True] * _COLD_RUNS):
            runner = _configuration(directory / f"runner-{run}", with_encoder=with_encoder)
            payload = github.payload("opened", repository.open_issue(*example("compiler-bug")))
            event = step_environment(github, runner, payload=payload, config_dir=runner)
            event |= {"CONFIG_DIR": str(runner), "GITHUB_WORKSPACE": str(runner), "HF_HUB_CACHE": str(runner / "hub")}
            seconds[with_encoder].append(_cold_start(directory / f"action-{run}", event))
            if with_encoder and not any((runner / "hub").rglob("*.onnx")):
                sys.exit("The encoder was not downloaded, so its time means nothing.")
    measured = f"{median(seconds[True]):.1f} s with the encoder, {median(seconds[False]):.1f} s without"
    return Figure("Event to labels, cold start", measured, "none", met=True)


if __name__ == "__main__":
    sys.exit(report_on_file(measure, __doc__))

"""Fits the bundled weights for related issues: python -m benchmarks.duplicates CORPUS

CORPUS has a folder `projects` of histories that record citations. The newest fifth of each is left out, so that it
can still be replayed. The printed weights belong in triage/model/duplicates/finder.py.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from triage.config import Config
from triage.config.playbook import DEFAULT_ENCODER, Playbook, RelatedIssues
from triage.model.duplicates import Finder
from triage.model.duplicates.finder import EVIDENCE
from triage.model.encoder import Encoder, load_encoder
from triage.model.features import Excerpt
from triage.model.training.indexing import Search, build_index, fit_weights, searches
from triage.read.facts import Facts
from triage.read.history import oldest_first, read_history

_FREEDOM = 2  # there are no usual weights to stay near


def searches_in(path: Path, config: Config, encoder: Encoder | None) -> list[Search]:
    history = oldest_first(read_history([path]))
    past = history[: len(history) * 4 // 5]
    if not any(issue.cited for issue in past):
        return []
    excerpts = [Excerpt.of(Facts(issue, config.playbook).parts) for issue in past]
    found = searches(Finder(build_index(past, excerpts, encoder), encoder), past, excerpts)
    # A large project must not outweigh the others.
    return [replace(search, stands_for=search.stands_for * (2000 / len(past)) ** 0.5) for search in found]


def main(arguments: list[str]) -> None:
    if len(arguments) != 1:
        sys.exit(__doc__)
    config = Config(Path(), {}, {}, Playbook(related=RelatedIssues(encoder=DEFAULT_ENCODER)))
    paths, columns = sorted(Path(arguments[0]).glob("projects/*.jsonl.gz")), []
    for encoder in (load_encoder(config, sys.exit), None):
        found = [search for path in paths for search in searches_in(path, config, encoder)]
        columns.append(fit_weights(found, np.zeros(len(EVIDENCE) + 1), _FREEDOM).round(2).tolist())
    for name, *weights in zip((*EVIDENCE, "constant"), *columns, strict=True):
        print(f'    "{name}": {tuple(weights)},')


if __name__ == "__main__":
    main(sys.argv[1:])

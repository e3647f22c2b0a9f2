"""How often the recorded original of a duplicate is found, and how often what is called likely is right."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from importlib.util import find_spec

from triage.config import Config
from triage.decide.duplicates import likely
from triage.evaluate.section import Section
from triage.evaluate.shares import Share
from triage.issue import Issue, Related
from triage.model import Model, ModelError, load_model
from triage.model.duplicates import Finder
from triage.read.facts import Facts

_MOST_DUPLICATES = 2000  # the newest are tried
_MOST_OTHERS = 500  # issues with no recorded original, taken evenly from the whole history
_NOTE = (
    "Each issue is compared with the older ones in the history. Most projects record only some of their duplicates, "
    "so the last row also counts true duplicates that nobody marked."
)


def section(history: Sequence[Issue], config: Config, model: Model) -> Section | None:
    """Measure the search for duplicates. Returns None when the history records none whose original it holds."""
    numbers = {issue.number for issue in history}
    duplicates = [issue for issue in history if issue.duplicate_of in numbers and issue.duplicate_of < issue.number]
    finder = _finder(history, config, model) if duplicates else None
    if finder is None:
        return None

    def find(issue: Issue) -> tuple[Related, ...]:
        return finder.find(Facts(issue, config.playbook).parts, issue.number)

    settings = config.playbook.related
    found = [(issue.duplicate_of, find(issue)) for issue in duplicates[-_MOST_DUPLICATES:]]
    named = [[other.number == original for other in likely(related, settings)] for original, related in found]
    others = [issue for issue in history if not issue.duplicate_of]
    others = others[:: len(others) // _MOST_OTHERS + 1]
    figures = {
        "Recall: the original is among the related issues": (
            any(other.number == original for other in related) for original, related in found
        ),
        "Recall: the original is named as likely": map(any, named),
        "Precision: what is named as likely is the original": (is_right for each in named for is_right in each),
        "Issues not marked as duplicates, yet called likely": (bool(likely(find(issue), settings)) for issue in others),
    }
    rows = tuple((name, Share.of(trials)) for name, trials in figures.items())
    return Section(key="duplicates", title="Duplicates", note=_NOTE, columns=("Figure", "Share"), rows=rows)


def _finder(history: Sequence[Issue], config: Config, model: Model) -> Finder | None:
    """Make a finder over the whole history, from the stored index if that covers it.

    It ranks with the built-in weights, since weights learned from these very duplicates would flatter the figures.
    """
    index = model.index
    if config.model_path and (index is None or int(index.numbers[-1]) < history[-1].number):
        with suppress(ModelError):  # after a split, the stored index saves encoding the whole history again
            index = load_model(config.model_path).index
    if index is None or not {issue.number for issue in history} <= set(index.numbers.tolist()):
        if not find_spec("sklearn"):
            return None
        from triage.learn.indexing import build_index

        encoder = model.encoder.reusing(index.vectors) if model.encoder and index else model.encoder
        index = build_index(history, config, encoder)
    return Finder(replace(index, ranking=None), model.encoder) if index else None

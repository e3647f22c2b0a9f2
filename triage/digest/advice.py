"""What to change: each mistake that people keep mending, with the setting that would prevent it."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from triage.config import Config
from triage.digest.contents import Advice, Correction, LabelRecord
from triage.digest.handling import Handling
from triage.model.features import EVERYDAY_WORDS

_HABIT = 3  # fewer mistakes of one kind than this may be chance
_CUE_WEIGHT = 0.9  # of a suggested cue: enough to decide the label by itself
_MOST_WORDS = 3  # in a suggested cue or list of keywords
_WORD_PRECISION = 0.9  # of the titles that have a suggested word, at least this share are the mistaken ones
_WORD = re.compile(r"\b[a-z][a-z0-9_]{2,30}\b", re.ASCII)  # nothing that a pattern, TOML or JSON would act on


def advise(handled: Sequence[Handling], labels: Mapping[str, LabelRecord], config: Config) -> tuple[Advice, ...]:
    """Wrong closes and missed grave issues come first, since they cost most. Labels follow, by their mistakes."""
    tolerated = 1 - config.playbook.certainty.target_precision
    about_labels = []
    for name, record in labels.items():
        if record.removed >= _HABIT and (record.removed_share.value or 0) > tolerated:
            about_labels.append(_often_removed(name, handled, config))
        if record.missed >= _HABIT and (record.missed_share.value or 0) > tolerated:
            about_labels.append(_often_added(name, handled, config))
    about_labels.sort(key=lambda advice: -len(advice.issues))
    return (*_wrong_closes(handled, config), *_missed_grave(handled, config), *about_labels)


def _wrong_closes(handled: Sequence[Handling], config: Config) -> Iterator[Advice]:
    closed = [each for each in handled if each.closed]
    reopened = [each for each in closed if Correction.CLOSE_REOPENED in each.corrections]
    certainty = config.playbook.certainty.close
    if len(reopened) >= _HABIT and len(reopened) / len(closed) > 1 - certainty:
        yield Advice(
            label=None,
            problem=f"{len(reopened)} of the {len(closed)} issues that the bot closed were reopened.",
            setting="certainty.close",
            change=f"Raise `certainty.close` from {certainty:g}, or turn off `questions.close` or `numerics.close`.",
            issues=_numbers(reopened),
        )


def _missed_grave(handled: Sequence[Handling], config: Config) -> Iterator[Advice]:
    missed = [each for each in handled if each.missed_grave]
    if len(missed) >= _HABIT:
        certainty = config.playbook.certainty.grave
        yield Advice(
            label=None,
            problem=f"People found {len(missed)} issues grave that the bot had not flagged.",
            setting="certainty.grave",
            change=f"Run `triage learn` on the latest history, and lower `certainty.grave` from {certainty:g}.",
            issues=_numbers(missed),
        )


def _often_removed(name: str, handled: Sequence[Handling], config: Config) -> Advice:
    wrong = [each for each in handled if name in each.removed]
    kept = [each for each in handled if name in each.added and name not in each.removed]
    problem = f"People took `{name}` off {len(wrong)} of the {len(wrong) + len(kept)} issues that the bot gave it to."
    for other, times in Counter(label for each in wrong for label in each.missed).most_common(1):
        problem += f" They added `{other}` to {times} of them." if times >= _HABIT else ""
    playbook, example = config.playbook, ""
    rules = [f'"{rule.title}"' for rule in playbook.rules if name in map(config.canonical, rule.add)]
    if rules:
        setting = "rules"
        change = f"Narrow the rule {' or '.join(rules)} with `unless`, or take `{name}` out of its `add`."
    elif name == playbook.related.label:
        setting, change = "related.label", "Unset `related.label`, so that likely duplicates are only reported."
    elif playbook.compiler and name == playbook.compiler.last_resort:
        setting = "compiler.last_resort"
        change = "Name another label in `compiler.last_resort`, which an issue gets when no component is clear."
    elif config.queue_of(name):
        setting = "certainty.queue"
        change = f"Raise `{setting}` from {playbook.certainty.queue:g}, so that a person picks a doubtful queue."
    elif words := _telling_words(wrong, kept):
        setting, change, example = _cue(name, words, -_CUE_WEIGHT, config)
    elif signals := [signal for signal, label in playbook.labels.signals.items() if label == name]:
        setting = f"evidence.signals.{signals[0]}"
        change = f"Add a cue with a negative weight to `{setting}`, for the wording that misleads the bot."
    elif name in playbook.evidence.labels:
        setting = f"evidence.labels.{_quoted(name)}"
        change = f"Lower the weights in `{setting}`. `triage evaluate --cues` shows which cue misleads."
    else:
        setting = "certainty.target_precision"
        change = (
            f"Raise `{setting}` from {playbook.certainty.target_precision:g}, or list the label in `labels.forbidden`."
        )
    return Advice(label=name, problem=problem, setting=setting, change=change, example=example, issues=_numbers(wrong))


def _often_added(name: str, handled: Sequence[Handling], config: Config) -> Advice:
    missed = [each for each in handled if name in each.missed]
    others = [each for each in handled if name not in each.missed and name not in each.added]
    words, example = _telling_words(missed, others), ""
    if config.label(name) is None:
        setting = "labels.json"
        change = "List the label in labels.json, so that the bot may use it, and run `triage learn`."
        example = json.dumps({"name": name, "keywords": words}, ensure_ascii=False)
    elif words:
        setting, change, example = _cue(name, words, _CUE_WEIGHT, config)
    else:
        setting = "keywords"
        change = "Add `keywords` to the label in labels.json, and run `triage learn` on the latest history."
    problem = f"People added `{name}` to {len(missed)} issues that the bot had left without it."
    return Advice(label=name, problem=problem, setting=setting, change=change, example=example, issues=_numbers(missed))


def _cue(name: str, words: Sequence[str], weight: float, config: Config) -> tuple[str, str, str]:
    """The setting, the sentence and the lines for a cue that speaks for or against a label."""
    setting = f"evidence.labels.{_quoted(name)}"
    change = f"Add a cue {'for' if weight > 0 else 'against'} the label to `{setting}`, from words in those titles."
    if config.playbook.extends and name in config.playbook.evidence.labels:
        change += " Your cues for a label replace the bundled ones, so copy those too."
    return setting, change, f'[[{setting}]]\nmatch = {json.dumps(words)}\nwhere = ["title"]\nweight = {weight}'


def _telling_words(mistaken: Sequence[Handling], others: Sequence[Handling]) -> list[str]:
    """Words that most of the mistaken issues have in their titles, and hardly any of the others."""
    here, elsewhere = _title_words(mistaken), _title_words(others)
    common = (word for word, times in here.items() if times >= _HABIT and times > len(mistaken) / 2)
    telling = [word for word in common if here[word] / (here[word] + elsewhere[word]) >= _WORD_PRECISION]
    return sorted(telling, key=lambda word: (-here[word], word))[:_MOST_WORDS] if others else []


def _title_words(issues: Sequence[Handling]) -> Counter[str]:
    return Counter(word for each in issues for word in set(_WORD.findall(each.issue.title.lower())) - EVERYDAY_WORDS)


def _quoted(name: str) -> str:
    return json.dumps(name, ensure_ascii=False)


def _numbers(issues: Sequence[Handling]) -> tuple[int, ...]:
    return tuple(each.issue.number for each in issues)

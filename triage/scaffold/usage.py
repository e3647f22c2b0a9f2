"""What a repository's history shows of each label: when it goes on, who adds it, and what the issues say."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from math import log
from statistics import fmean

from triage.config.labels import split_humps
from triage.issue import Fate, Issue
from triage.model.keywords import bare_name

_LEAST_USES = 5  # with fewer, a label's record says nothing
_MOSTLY = 0.6

# A label "follows the text" if a few words of titles cover enough of its issues, or its name stands in enough of them.
_TELLING_WORDS, _LEAST_COVER = 3, 0.15
_LEAST_NAMED = 0.05
_OPENING = 1500  # characters of a body in which the name is looked for
_LIFT = 4  # a word counts only if it is this many times commoner in the label's issues than in others
# To conclude that a label does not follow the text takes this many uses of it, in a history of this many issues.
_USES_TO_JUDGE, _ISSUES_TO_JUDGE = 25, 300

# A label is "never open" if at least 8 of its issues should be open, going by their age, and hardly any of those are.
_LEAST_EXPECTED_OPEN, _HARDLY_EVER = 8, 0.07
_SPAN = 100  # consecutive issues that count as being of the same age

_KIND_WORDS = frozenset({"feature", "request", "support", "bug", "add", "allow", "question", "how"})


@dataclass(frozen=True)
class Usage:
    """One label's record."""

    kept: int = 0  # issues on which a person or a form put it, and that still have it
    total: int = 0  # issues that have or had it
    by_bots: int = 0
    fates: Counter[Fate] = field(default_factory=Counter)
    follows_text: bool | None = None  # None when there is too little history to say that it does not
    is_never_open: bool = False  # though many of the issues from the same time are

    @property
    def is_status(self) -> bool:
        """Whether it mostly comes off again, or else a bot brings it whatever the issue says."""
        came_off = self.fates[Fate.CAME_OFF] + self.fates[Fate.ANSWERED]
        return self._is_most(came_off) or (self._is_most(self.by_bots) and not self.follows_text)

    @property
    def comes_with_close(self) -> bool:
        """Whether it goes on as an issue is closed, as `wontfix` does in any language."""
        return self._is_most(self.fates[Fate.ADDED_AT_CLOSE]) or self.is_never_open

    @property
    def waits_for_reporter(self) -> bool | None:
        """Whether the reporter's answer is what takes it off. None if it has hardly ever come off."""
        answered, others = self.fates[Fate.ANSWERED], self.fates[Fate.CAME_OFF]
        return answered > others if answered + others >= _LEAST_USES else None

    def _is_most(self, uses: int) -> bool:
        return self.total >= _LEAST_USES and uses >= _MOSTLY * self.total


def find_usage(names: Iterable[str], issues: Sequence[Issue]) -> dict[str, Usage]:
    labelled = [issue for issue in issues if _labels_ever(issue)]
    positions = defaultdict(list)
    for position, issue in enumerate(labelled):
        for key in _labels_ever(issue):
            positions[key].append(position)
    texts = _Texts(labelled)
    # A file that does not say when each label went on still shows which labels only closed issues have.
    usually_open = {} if any(issue.history.label_fates for issue in issues) else _usually_open(issues)
    usage = {}
    for name in names:
        key = name.casefold()
        own = [labelled[position] for position in positions[key]]
        named = texts.share_that_name(name, positions[key])
        follows_text = named >= _LEAST_NAMED or texts.cover(positions[key]) >= _LEAST_COVER
        can_judge = len(own) >= _USES_TO_JUDGE and len(labelled) >= _ISSUES_TO_JUDGE
        expected_open = sum(usually_open.get(issue.number, 0) for issue in own)
        is_never_open = sum(not issue.closed for issue in own) <= _HARDLY_EVER * expected_open
        usage[name] = Usage(
            kept=sum(issue.has_label(name) for issue in own),
            total=len(own),
            by_bots=sum(key in issue.history.automated_labels for issue in own),
            fates=Counter(fate for issue in own if (fate := issue.history.label_fates.get(key))),
            follows_text=follows_text if follows_text or can_judge else None,
            is_never_open=is_never_open and expected_open >= _LEAST_EXPECTED_OPEN,
        )
    return usage


def _labels_ever(issue: Issue) -> set[str]:
    """Every label that the issue has had. Without the bot's, a label that it adds would seem always to come off."""
    history = issue.history
    return {*map(str.casefold, issue.labels), *history.bots_labels, *history.label_fates}


def _usually_open(issues: Sequence[Issue]) -> dict[int, float]:
    """For each issue's number, the share of the issues from about that time that are still open."""
    ordered = sorted(issues, key=lambda issue: issue.number)
    spans = (ordered[start : start + _SPAN] for start in range(0, len(ordered), _SPAN))
    return {issue.number: share for span in spans for share in [fmean(not i.closed for i in span)] for issue in span}


def _words(text: str) -> set[str]:
    return {word.removesuffix("s") for word in re.findall(r"[^\W_]{2,}", split_humps(text).lower())}


class _Texts:
    """The words of a history's issues. An issue is given by its position."""

    def __init__(self, issues: Sequence[Issue]) -> None:
        self._titles = [_words(issue.title) - _KIND_WORDS for issue in issues]
        self._in_titles = Counter(word for title in self._titles for word in title)
        self._holders = defaultdict(set)
        for position, issue in enumerate(issues):
            for word in _words(f"{issue.title} {issue.body[:_OPENING]}"):
                self._holders[word].add(position)

    def cover(self, own: Sequence[int]) -> float:
        """The share of these issues whose titles have one of the words that best tell them from the rest."""
        counts = Counter(word for position in own for word in self._titles[position])
        lifts = {word: self._lift(count, self._in_titles[word], own) for word, count in counts.items() if count > 2}
        telling = [word for word, lift in lifts.items() if lift >= _LIFT and 10 * counts[word] >= self._in_titles[word]]
        best = set(sorted(telling, key=lambda word: (-counts[word] * log(lifts[word]), word))[:_TELLING_WORDS])
        return sum(bool(self._titles[position] & best) for position in own) / len(own) if own else 0

    def share_that_name(self, label: str, own: Sequence[int]) -> float:
        """The share of these issues that have the label's name in them, if others have it far less often."""
        words = _words(bare_name(label))
        naming = set.intersection(*(self._holders[word] for word in words)) if words else set()
        in_title = {position for position in naming if words <= self._titles[position]}  # logs may name it in passing
        counts = ((len(each.intersection(own)), len(each)) for each in (naming, in_title))
        telling = (count for count, total in counts if count > 1 and self._lift(count, total, own) >= _LIFT)
        return next(telling, 0) / len(own) if own else 0

    def _lift(self, among_own: int, among_all: int, own: Sequence[int]) -> float:
        """How many times commoner a word is in these issues than in the others."""
        return among_own / len(own) / ((among_all - among_own + 1) / (len(self._titles) - len(own) + 1))

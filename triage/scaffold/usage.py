"""What a repository's history shows of each label: when it goes on, who adds it, and what the issues say."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from math import log

from triage.issue import Fate, Issue
from triage.model.keywords import bare_name

_LEAST_USES = 5  # from which a label's record says anything
_MOSTLY = 0.6
_OPENING = 1500  # characters of a body in which a label's name is looked for
_LIFT = 4  # how many times likelier a word must make a label, to tell of it
_TELLING_WORDS = 3  # of titles, which together must cover
_LEAST_COVER = 0.15  # of a label's issues. Or else its name must stand in
_LEAST_NAMED = 0.05  # of them.
_OFTEN_NAMED = 0.4
# To say that nothing in the text tells of a label takes this many uses of it, in a history of this many issues.
_USES_TO_JUDGE, _ISSUES_TO_JUDGE = 25, 300
_KIND_WORDS = frozenset({"feature", "request", "support", "bug", "add", "allow", "question", "how"})


@dataclass(frozen=True)
class Usage:
    """One label's record."""

    kept: int = 0  # issues on which a person or a form put it, and that still have it
    total: int = 0  # issues that have or had it
    by_bots: int = 0
    fates: Counter[Fate] = field(default_factory=Counter)
    follows_text: bool | None = None  # None when there is too little history to say that it does not
    is_often_named: bool = False  # by the issues that get it, and seldom by others

    @property
    def is_status(self) -> bool:
        """Whether it mostly comes off again, or else a bot or a close brings it whatever the issue says."""
        if self.total < _LEAST_USES:
            return False
        came_off = self.fates[Fate.CAME_OFF] + self.fates[Fate.ANSWERED]
        mechanical = max(self.by_bots, self.fates[Fate.ADDED_AT_CLOSE])
        return came_off >= _MOSTLY * self.total or (mechanical >= _MOSTLY * self.total and not self.follows_text)

    @property
    def waits_for_reporter(self) -> bool | None:
        """Whether the reporter's answer is what takes it off. None if it has hardly ever come off."""
        answered, others = self.fates[Fate.ANSWERED], self.fates[Fate.CAME_OFF]
        return answered > others if answered + others >= _LEAST_USES else None


def find_usage(names: Iterable[str], issues: Sequence[Issue]) -> dict[str, Usage]:
    labelled = [issue for issue in issues if _labels_ever(issue)]
    positions = defaultdict(list)
    for position, issue in enumerate(labelled):
        for key in _labels_ever(issue):
            positions[key].append(position)
    texts = _Texts(labelled)
    usage = {}
    for name in names:
        key = name.casefold()
        own = [labelled[position] for position in positions[key]]
        named = texts.share_that_name(name, positions[key])
        follows_text = named >= _LEAST_NAMED or texts.cover(positions[key]) >= _LEAST_COVER
        can_judge = len(own) >= _USES_TO_JUDGE and len(labelled) >= _ISSUES_TO_JUDGE
        usage[name] = Usage(
            kept=sum(issue.has_label(name) for issue in own),
            total=len(own),
            by_bots=sum(key in issue.history.automated_labels for issue in own),
            fates=Counter(fate for issue in own if (fate := issue.history.label_fates.get(key))),
            follows_text=follows_text if follows_text or can_judge else None,
            is_often_named=can_judge and named >= _OFTEN_NAMED,
        )
    return usage


def split_humps(text: str) -> str:
    """`NeedsFix` gives `Needs Fix`, and `macOS` stays whole."""
    return re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", text)


def _labels_ever(issue: Issue) -> set[str]:
    """Without those that only we put on, whose fate says more of us than of the label."""
    history = issue.history
    return {*map(str.casefold, issue.labels), *history.automated_labels, *history.label_fates} - history.our_labels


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

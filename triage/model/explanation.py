"""Puts a margin back into the issue's own words."""

from collections.abc import Mapping, Sequence

from triage.model.features import Excerpt
from triage.model.words import EVERYDAY_WORDS, WORD, runs, words

_MOST_WORDS = 3
_LEAST_SHARE = 0.25  # of the strongest word's pull


def driving_words(excerpt: Excerpt, pulls: Mapping[int, float], keywords: Sequence[str]) -> tuple[str, ...]:
    """A label's own keywords, then the words whose terms pull hardest towards it."""
    strengths = {}
    in_title = dict.fromkeys(WORD.findall(excerpt.title))
    for word in in_title | dict.fromkeys(WORD.findall(f"{excerpt.body}\n{excerpt.form}")) if pulls else ():
        if len(word) > 1 and not word.isdigit() and word.lower() not in EVERYDAY_WORDS:
            terms = words(word) + (runs(word) if word in in_title else [])
            strengths[word] = sum(pulls.get(key, 0.0) for key in terms)
    least = max(strengths.values(), default=0.0) * _LEAST_SHARE
    strong = [word for word, strength in strengths.items() if strength > max(least, 0)]
    chosen: list[str] = []
    for word in (*keywords[:2], *sorted(strong, key=strengths.__getitem__, reverse=True)):
        if all(set(words(word)).isdisjoint(words(earlier)) for earlier in chosen):
            chosen.append(word)
        if len(chosen) == _MOST_WORDS:
            break
    return tuple(chosen)

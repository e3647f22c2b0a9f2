"""Writes an issue for the model within a budget of tokens, in sections that its own text cannot end or forge."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from hashlib import sha256
from itertools import accumulate, chain, groupby

from triage.config import templates
from triage.issue import Comment, Issue
from triage.read.facts import Facts
from triage.read.parts import Parts, read_parts
from triage.testnames import DecodedTest

_BODY_SHARE = 0.4  # the share of the budget that is kept for the body
_COMMENTS_SHARE = 0.25  # the most that comments take of the budget
_ANSWER_SHARE = 0.45  # the same, when the reporter was asked for something
_LEAST_COMMENT_TOKENS = 60  # a comment is left out rather than cut shorter
_HEADING_TOKENS = 14  # a section's tag and a short heading
_MOST_HINTS = 8
_LEAST_HINT_SCORE = 0.03
_SHORTLIST_LABELS = 15
_TEST_FIELDS = {"template_class", "template", "device", "dtypes", "operator", "module", "owners", "platforms"}
# Some servers read a chat template's markers wherever they stand, which would let an issue open a turn of its own.
_TURN_MARKER = re.compile(
    r"<(?=[|\uff5c]|/?s>|</?SYS>>|\w{1,20}_of_\w{1,20}>|/?(?:think|bos|eos)>)|\[(?=/?(?:INST|SYSTEM_PROMPT)\])"
)
# Close to what byte-pair tokenizers make of prose, code and logs, without shipping one.
_TOKEN = re.compile(r"[A-Za-z]{1,8}|[-=_*#.~^]{2,8}|\n {0,16}| {2,16}|[\x00-\x1f!-\x7f]|[^\x00-\x7f]")

_STRETCH = re.compile(r"[^\n]{0,240}\n|[^\n]{120,240} |[^\n]{240}")  # a line, or a stretch of a very long one
_SHARES = {"prose": 4, "code": 3, "output": 2, "environment": 1}  # how the parts divide a budget that is too small
_MOST_ENVIRONMENT_TOKENS = 200
_OPENING_LINES = 10  # of an environment dump, where the version and the platform stand
_LINES_BEFORE_LAST_ERROR = 3
_GAP = "[...]\n"
_GAP_TOKENS = 4


def estimate_tokens(text: str) -> int:
    """About how many tokens the text takes. Scripts other than Latin cost up to a token a byte."""
    return len(_TOKEN.findall(text)) + (len(text.encode(errors="replace")) - len(text)) // 2


def issue_text(facts: Facts, hints: Mapping[str, float], budget: int, *, shortlist: bool = False) -> str:
    """The message about one issue, in about `budget` tokens. With `shortlist`, the hints are the labels on offer."""
    issue = facts.issue
    title = ("title", _line(facts.parts.title, min(300, budget // 5)))
    closing = f"end of data. {_follow_up(issue)}Answer with the JSON object."
    ranked = sorted(hints, key=lambda name: (-hints[name], name))
    likely = (f"{name} {hints[name]:.0%}" for name in ranked[:_MOST_HINTS] if hints[name] >= _LEAST_HINT_SCORE)
    candidates = [
        ("shortlist of labels", ", ".join(ranked[:_SHORTLIST_LABELS]) if shortlist else ""),
        *_comments(facts, int(budget * (_ANSWER_SHARE if issue.history.wait else _COMMENTS_SHARE))),
        ("labels that it has", _line(", ".join(issue.labels), 400)),
        ("failing tests, decoded", "\n".join(map(_test, facts.tests[:3]))),
        ("hints: a small classifier's scores; any label may still be right", "" if shortlist else ", ".join(likely)),
    ]
    left = budget - _cost(*title) - _cost(closing, "")
    extras = []
    for heading, text in candidates:
        if text and left - _cost(heading, text) >= budget * _BODY_SHARE:
            extras.append((heading, text))
            left -= _cost(heading, text)
    body = _asserted(issue.body, left - 4 * _HEADING_TOKENS, facts) or {"prose": "(empty)"}
    sections = [title, *((f"body: {part}", text) for part, text in body.items()), *extras]
    # No text can hold its own digest, and the same issue always makes the same request.
    tag = sha256(repr(sections).encode(errors="replace")).hexdigest()[:8]
    data = "".join(f"[{tag}] {heading}\n{_without_turn_markers(text)}\n" for heading, text in sections)
    return f"{data}[{tag}] {closing}"


def _cost(heading: str, text: str) -> int:
    return estimate_tokens(f"[00000000] {heading}\n{text}\n")


def _asserted(post: str, budget: int, facts: Facts) -> dict[str, str]:
    """A post's prose, code, output and environment: no unticked box, unanswered field or borrowed quotation."""
    project = facts.playbook.project
    return trim(read_parts("", post, project.environment_markers, for_reader=True), budget, project.packages)


def _comments(facts: Facts, budget: int) -> Iterator[tuple[str, str]]:
    """People's comments, oldest first. When they do not all fit, the reporter's and the maintainers' newest stay."""
    issue = facts.issue
    posts = [(place, comment) for place, comment in enumerate(issue.comments) if not comment.by_bot]
    posts.sort(key=lambda post: (post[1].author == issue.author, post[1].by_maintainer, post[0]), reverse=True)
    kept = {}
    for rank, (place, comment) in enumerate(posts, start=1):
        if budget < _LEAST_COMMENT_TOKENS:
            break
        share = budget if rank == len(posts) else budget * 3 // 4
        text = "\n".join(_asserted(comment.body, share - _HEADING_TOKENS, facts).values())
        kept[place] = (f"comment by {_role(comment, issue)}", text)
        budget -= _cost(*kept[place])
    yield from (kept[place] for place in sorted(kept))


def _role(comment: Comment, issue: Issue) -> str:
    if comment.by_maintainer:
        return "a maintainer"
    return "the reporter" if comment.author == issue.author else "someone else"


def _follow_up(issue: Issue) -> str:
    request = issue.history.wait
    if request is None:
        return ""
    if request.template == templates.REPRODUCTION:
        return (
            "The reporter was asked for a self-contained reproduction. Judge whether the body or a comment now "
            "supplies one; a promise, a download or a script that needs their own files is still lacking. "
        )
    return "The reporter was asked for more. Judge the issue afresh, with any edit or comment. "


def _test(test: DecodedTest) -> str:
    fields = test.model_dump(include=_TEST_FIELDS, exclude_defaults=True)
    values = ((name, value if isinstance(value, str) else ",".join(value)) for name, value in fields.items())
    return _line(" ".join(f"{name}={value}" for name, value in values), 250)


def _line(text: str, limit: int) -> str:
    return " ".join(text.split())[:limit]


def _without_turn_markers(text: str) -> str:
    return _TURN_MARKER.sub(r"\g<0> ", text).encode(errors="replace").decode()


@dataclass(frozen=True)
class _Stretch:
    index: int
    text: str
    part: str
    tokens: int


def trim(parts: Parts, budget: int, packages: Sequence[str]) -> dict[str, str]:
    """The text of each part that has any. An environment dump is always cut short, the rest only when over budget."""
    texts = [(part, text) for part in _SHARES for text in _STRETCH.findall(f"{getattr(parts, part)}\n") if text.strip()]
    stretches = [_Stretch(index, text, part, estimate_tokens(text)) for index, (part, text) in enumerate(texts)]
    kept: set[int] = set()
    for stretch in chain(_around_errors(stretches, parts.errors), _in_turns(stretches, packages)):
        new_gaps = 1 - (stretch.index - 1 in kept) - (stretch.index + 1 in kept)
        cost = stretch.tokens + new_gaps * _GAP_TOKENS
        if stretch.index not in kept and cost <= budget:
            kept.add(stretch.index)
            budget -= cost
    trimmed: dict[str, str] = {}
    for (part, is_kept), run in groupby(stretches, lambda stretch: (stretch.part, stretch.index in kept)):
        trimmed[part] = trimmed.get(part, "") + ("".join(stretch.text for stretch in run) if is_kept else _GAP)
    return {part: text.strip("\n") for part, text in trimmed.items()}


def _around_errors(stretches: list[_Stretch], errors: Sequence[str]) -> Iterator[_Stretch]:
    """The last error, the first two, the last but one, and then the lines that lead up to the last."""
    if not errors:
        return
    distinct = list(dict.fromkeys(errors))
    last = [stretch for stretch in stretches if errors[-1][:60] in stretch.text][-1:]
    yield from last
    for error in distinct[:2] + distinct[-2:]:
        yield from [stretch for stretch in stretches if error[:60] in stretch.text][:1]
    for stretch in last:
        yield from reversed(stretches[max(0, stretch.index - _LINES_BEFORE_LAST_ERROR) : stretch.index])


def _in_turns(stretches: list[_Stretch], packages: Sequence[str]) -> list[_Stretch]:
    """The parts take turns by their shares, so that what one leaves unused goes to the others."""
    turns: list[tuple[float, int]] = []
    for part, share in _SHARES.items():
        own = [stretch for stretch in stretches if stretch.part == part]
        ordered = _useful_environment(own, packages) if part == "environment" else _from_both_ends(own)
        spent = accumulate(stretch.tokens for stretch in ordered)
        turns += ((tokens / share, stretch.index) for tokens, stretch in zip(spent, ordered, strict=True))
    return [stretches[index] for _, index in sorted(turns)]


def _from_both_ends(stretches: list[_Stretch]) -> list[_Stretch]:
    """Three lines from the beginning for every two from the end."""
    order = sorted(range(len(stretches)), key=lambda place: min(place, 1.5 * (len(stretches) - 1 - place)))
    return [stretches[place] for place in order]


def _useful_environment(dump: list[_Stretch], packages: Sequence[str]) -> list[_Stretch]:
    """A dump opens with the version and the platform; further down, only the project's own packages matter."""
    if sum(stretch.tokens for stretch in dump) <= _MOST_ENVIRONMENT_TOKENS:
        return dump
    own = (stretch for stretch in dump[_OPENING_LINES:] if any(name in stretch.text.lower() for name in packages))
    ordered = [*dump[:_OPENING_LINES], *own]
    spent = accumulate(stretch.tokens for stretch in ordered)
    return [stretch for stretch, tokens in zip(ordered, spent, strict=True) if tokens <= _MOST_ENVIRONMENT_TOKENS]

"""The issue as data for the model, in sections that its own text can neither end nor forge."""

import re
from collections.abc import Iterator, Mapping, Sequence
from hashlib import sha256

from triage.classify.llm.trimming import estimate_tokens, trim
from triage.config import templates
from triage.issue import Comment, Issue, Related
from triage.read.facts import Facts
from triage.testnames import DecodedTest

_BUDGET = 1650  # estimated tokens for all that follows the prefix
_LEAST_FOR_BODY = 600
_FOR_COMMENTS, _FOR_AN_ANSWER, _LEAST_FOR_A_COMMENT = 400, 900, 60
_MOST_HINTS, _LEAST_HINT = 8, 0.03
_MOST_PRECEDENTS = 3
_TEST_FIELDS = {"template_class", "template", "device", "dtypes", "operator", "module", "owners", "platforms"}
# Some servers read a chat template's markers wherever they stand, which would let an issue open a turn of its own.
_TURN_MARKER = re.compile(
    r"<(?=[|\uff5c]|/?s>|</?SYS>>|\w{1,20}_of_\w{1,20}>|/?(?:think|bos|eos)>)|\[(?=/?(?:INST|SYSTEM_PROMPT)\])"
)


def dossier(facts: Facts, precedents: Sequence[Related], hints: Mapping[str, float]) -> str:
    issue = facts.issue
    title = ("title", _line(issue.title, 300))
    context = [
        *_comments(facts),
        ("labels that it has", _line(", ".join(issue.labels), 400)),
        ("failing tests, decoded", "\n".join(map(_test, facts.tests[:3]))),
        ("precedents: similar older issues", "\n".join(map(_precedent, precedents[:_MOST_PRECEDENTS]))),
        ("hints: a small classifier's scores; any label may still be right", _hints(hints)),
    ]
    context = [(heading, text) for heading, text in context if text]
    spent = sum(estimate_tokens(f"[00000000] {heading}\n{text}\n") for heading, text in [title, *context])
    body = trim(issue.body, max(_BUDGET - spent, _LEAST_FOR_BODY), facts.playbook.project)
    sections = [title, ("body", body or "(empty)"), *context]
    # No text can hold its own digest, and the same issue always makes the same request.
    tag = sha256(repr(sections).encode(errors="replace")).hexdigest()[:8]
    data = "".join(f"[{tag}] {heading}\n{_defused(text)}\n" for heading, text in sections)
    return f"{data}[{tag}] end of data. {_follow_up(issue)}Answer with the JSON object."


def _comments(facts: Facts) -> Iterator[tuple[str, str]]:
    """Oldest first. When they do not all fit, the reporter's and the maintainers' newest stay."""
    issue = facts.issue
    budget = _FOR_AN_ANSWER if issue.history.request else _FOR_COMMENTS
    posts = [(place, comment) for place, comment in enumerate(issue.comments) if not comment.by_bot]
    posts.sort(key=lambda post: (post[1].author == issue.author, post[1].by_maintainer, post[0]), reverse=True)
    kept = {}
    for rank, (place, comment) in enumerate(posts, start=1):
        if budget < _LEAST_FOR_A_COMMENT:
            break
        text = trim(comment.body, budget if rank == len(posts) else budget * 3 // 4, facts.playbook.project)
        kept[place] = (f"comment by {_role(comment, issue)}", text)
        budget -= estimate_tokens(text) + 15
    yield from (kept[place] for place in sorted(kept))


def _role(comment: Comment, issue: Issue) -> str:
    if comment.by_maintainer:
        return "a maintainer"
    return "the reporter" if comment.author == issue.author else "someone else"


def _follow_up(issue: Issue) -> str:
    request = issue.history.request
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


def _precedent(other: Related) -> str:
    if not (other.title or other.labels):
        return f"#{other.number}"
    return f"{_line(other.title, 100) or f'#{other.number}'} -> {_line(', '.join(other.labels), 120)}"


def _hints(scores: Mapping[str, float]) -> str:
    best = sorted(scores.items(), key=lambda hint: (-hint[1], hint[0]))[:_MOST_HINTS]
    return ", ".join(f"{name} {score:.0%}" for name, score in best if score >= _LEAST_HINT)


def _line(text: str, limit: int) -> str:
    return " ".join(text.split())[:limit]


def _defused(text: str) -> str:
    return _TURN_MARKER.sub(r"\g<0> ", text).encode(errors="replace").decode()

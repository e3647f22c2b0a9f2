"""Issue search: whole words and quoted phrases, all of which must match unless OR stands between them."""

import operator
import re

from tests.fakes.github.clock import stamp
from tests.fakes.github.faults import Rejected

_ORDERS = {
    "created": lambda issue: (issue.created_at, issue.number),
    "updated": lambda issue: (issue.updated_at, issue.number),
    "comments": lambda issue: (len(issue.comments), issue.number),
}
_LONGEST_QUERY = 256  # characters, without qualifiers and operators
_MOST_OPERATORS = 5
_QUALIFIER = r"[a-z]+:[^:]\S*"
_COMPARISONS = {">=": operator.ge, ">": operator.gt, "<=": operator.le, "<": operator.lt}


def find(world, query):
    """The matching issues: in the order asked for, or else those with the most matches in the title first."""
    terms = re.findall(r'"[^"]*"|[^\s()]+', query)
    qualifiers = [term.casefold().split(":", 1) for term in terms if re.fullmatch(_QUALIFIER, term)]
    text = [term for term in terms if not re.fullmatch(_QUALIFIER, term)]
    phrases = [term for term in text if term not in ("AND", "OR")]
    too_much = len(" ".join(phrases)) > _LONGEST_QUERY or len(text) - len(phrases) > _MOST_OPERATORS
    names = [value for key, value in qualifiers if key == "repo"]
    if too_much or ["is", "issue"] not in qualifiers or not world.repositories.keys() >= set(names):
        raise Rejected(422, "Validation Failed")
    alternatives = [[]]
    for term in text:
        if term == "OR":
            alternatives.append([])
        elif term != "AND" and _words(term).strip():
            alternatives[-1].append(_words(term))
    places = next((value.split(",") for key, value in qualifiers if key == "in"), ("title", "body", "comments"))

    def matches(issue):
        parts = {"title": issue.title, "body": issue.body, "comments": " ".join(item.body for item in issue.comments)}
        words = _words(" ".join(parts[place] or "" for place in places))
        return any(all(phrase in words for phrase in alternative) for alternative in alternatives)

    def relevance(issue):
        return sum(_words(phrase) in _words(issue.title) for phrase in phrases), issue.number

    found = [
        issue
        for name in names
        for issue in world.repositories[name].issues.values()
        if issue.is_here and not issue.is_pull_request and issue.created_at + world.search_lag <= world.now()
        if all(_qualifies(issue, key, value) for key, value in qualifiers) and matches(issue)
    ]
    sort, _, order = dict(qualifiers).get("sort", "").partition("-")
    return sorted(found, key=_ORDERS.get(sort, relevance), reverse=order != "asc")


def _words(text):
    """The words in lower case and without a plural's "s", with a space on both sides of each."""
    words = re.findall(r"\w+", text.casefold())
    return " " + " ".join(word.removesuffix("s") for word in words) + " "


def _qualifies(issue, key, value):
    if key in ("is", "state") and value in ("open", "closed"):
        return issue.state == value
    if key == "label":
        return value in map(str.casefold, issue.labels)
    if key in ("created", "updated"):
        sign, moment = re.fullmatch(r"([<>]=?)(.+)", value.upper()).groups()
        return _COMPARISONS[sign](stamp(getattr(issue, f"{key}_at"))[: len(moment)], moment)
    assert key in ("repo", "is", "in", "sort"), f"the fake does not know the qualifier {key}:"
    return True

"""Works out what a repository's labels are for, from what history shows of them and from their names."""

import re
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache

from triage.config.labels import KIND_NAMES, kind_named, matches, name_in_words
from triage.issue import Fate
from triage.model.keywords import prefix_of
from triage.scaffold.usage import Usage


class _Role(Enum):
    AREA = auto()
    TYPE = auto()
    FORBIDDEN = auto()
    OTHER = auto()  # such as a platform: it may be applied, but it is no area
    UNKNOWN = auto()


_FAMILIES = {  # the prefixes that tell what a family of labels is for, such as the `A` of `A-parser`
    _Role.AREA: re.compile(
        r"a|(?:feature )?areas?|comp|components?|mod|modules?|topic|pkg|package|crate|scope|subsystem|domain"
        r"|products?|integrations?|plugins?"
    ),
    _Role.TYPE: re.compile(r"(?:issue )?type|kind|issue"),
    _Role.OTHER: re.compile(r"o|os|platform|arch|browser"),
    _Role.FORBIDDEN: re.compile(
        r"[beps]|pri|prio|priority|sev|severity|status|stat|state|stage|lifecycle|triage|resolution|closed?"
        r"|needs?|ci|ciflow|test config|size|effort|exp|difficulty|release(?: notes?)?|backport|milestone|version"
        r"|do not merge|pr|workflow|complexity|estimate|points|bounty|reward"
    ),
}
# Priority, status and automation: what a person or another bot decides, and no text can tell.
_PROCESS = re.compile(
    r"^(?:p(?:ri|rio)? ?\d|s\d|sev\d?|severity|status|ci \w+|ciflow|needs?|do not|not|no|cannot|can t|won t)\b"
    r"|^(?:critical|major|minor) (?:bug|issue)$|\b(?:showstopper|beginners?|newcomers?|low hanging|easy pick)\b"
    r"|\b(?:prs?|patch(?:es)?|contributions?|pull requests?) (?:welcome|wanted)\b"
    r"|^(?:release|relnotes|v?\d+ \d+)\b"
    r"|^(?:critical|important|major|minor|trivial|easy|medium|hard|low|high|done|fixed|closed|locked|pinned|new)$"
    r"|^starter(?: (?:issue|task|bug))?$"
    r"|\b(?:priority|prio|urgent|blocker|blocking|blocked|worksforme|stale|triaged?"
    r"|untriaged|good first|first timers|help wanted|up for grabs|hacktoberfest|bounty|needed|waiting|awaiting|pending"
    r"|(?:un)?confirmed|verified|accepted|approved|lgtm|wip|in progress|on hold|backlog|meeting"
    r"|backport|cherry pick|automerge|skip(?:ped)?|cla|actionable|fixed (?:by|in)"
    r"|comment period|frozen|disposition|deprecated|ready|planned|sponsor\w*|funded|ok to test)\b"
    r"|紧急|緊急|긴급|优先|優先|срочно|urgente|dringend"
)
# Labels that settle an issue. One with another name is recognised by mostly coming with a close.
_VERDICT = re.compile(
    r"\b(?:invalid|(?:won ?t|will not) ?fix|duplicate|not planned|as designed|by design|out of scope)\b"
    r"|\b(?:declined|rejected|spam)\b"
    r"|対応しない|修正しない|重複|無効|不予处理|不修复|重复|无效|중복|duplicado|doublon|duplikat|дубликат"
)
_MONEY = re.compile(r"[$€£¥] ?\d|\d ?[$€£¥]")  # as on a bounty
_GRAVE = re.compile(  # the highest priorities, and the failures that usually earn them
    r"\b(?:p(?:ri|rio)? ?[01]|s ?[01]|sev ?[01]|critical|urgent|blocker|release blocking|showstopper|crash|regression"
    r"|security|vulnerability|data (?:loss|corruption)|unsound)\b"
    r"|^(?:p|pri|prio|priority|sev|severity|impact) (?:high|highest|0|1)$|^(?:high|highest|top) priority$"
)
_NOT_GRAVE = re.compile(r"\b(?:not|non|no|tests?|ci)\b")  # as in "not a regression" and "regression test"
_NEEDS_REPRODUCTION = re.compile(
    r"\b(?:needs?|awaiting|waiting|missing|requires?|no|not|cannot|can t|unable)\b.*\b(?:repro\w*|mcve|mre|mwe)\b"
    r"|\b(?:repro\w*|mcve|mre) (?:needed|required|wanted)\b|\b(?:un|ir)reproducible\b"
)
_WAITS_FOR_REPORTER = re.compile(
    r"\b(?:needs?|awaiting|waiting|pending)\b.*\b(?:info|information|details|response|reply|feedback|author|reporter|user)\b"
    r"|\b(?:info|information|details|response|feedback) (?:needed|required|requested)\b"
)
_NAMES_THE_REPORTER = re.compile(r"\b(?:author|reporter|user|customer|op)\b")
_NAMES_OTHERS = re.compile(r"\b(?:team|maintainers?|upstream|community|reviewers?|devs?|design)\b")
# The labels whose prefix says "area" are the only areas when they are used at least this often, relative to the rest.
_LEAST_AREA_SHARE = 1 / 3


@dataclass(frozen=True)
class Scheme:
    """What a repository's labels are for, as the `[labels]` table of `playbook.toml` says it."""

    areas: tuple[str, ...]  # patterns
    types: tuple[str, ...]
    kinds: dict[str, tuple[str, ...]]
    forbidden: tuple[str, ...]  # patterns
    only_by_rule: tuple[str, ...]
    verdicts: tuple[str, ...]
    grave: tuple[str, ...]
    needs_reproduction: tuple[str, ...]


def find_waiting_label(usage: Mapping[str, Usage]) -> str | None:
    """The label that the reporter's answer takes off most often, or else the one whose name says so most plainly."""

    def is_named_so(name: str) -> bool:
        return bool(_WAITS_FOR_REPORTER.search(name_in_words(name))) and not _NAMES_OTHERS.search(name_in_words(name))

    def rank(name: str) -> tuple[int, bool, int]:
        return usage[name].fates[Fate.ANSWERED], bool(_NAMES_THE_REPORTER.search(name_in_words(name))), -len(name)

    shown = [name for name, used in usage.items() if used.waits_for_reporter and used.is_status]
    named = [name for name, used in usage.items() if is_named_so(name) and used.waits_for_reporter is not False]
    # A label such as `stale` comes off with an answer too, so a name settles it where history shows several.
    return max([name for name in shown if name in named] or named or shown, key=rank, default=None)


def find_scheme(usage: Mapping[str, Usage], own_labels: Collection[str], automated: Collection[str] = ()) -> Scheme:
    """Give each label in `usage` a role, except the bot's own. A rule may go on adding one that is `automated`."""
    names = [name for name in usage if not matches(name, own_labels)]
    families, uses = _families(names), {name: usage[name].kept for name in names}
    family_roles = _family_roles(families)
    roles = {name: _role(name, families[name], family_roles[families[name]], usage[name]) for name in names}
    roles |= dict.fromkeys(_in_families_of_statuses(roles, families), _Role.FORBIDDEN)
    only_by_rule = tuple(name for name in names if roles[name] == _Role.FORBIDDEN and matches(name, automated))
    kinds = {name: kind for name in names if roles[name] != _Role.FORBIDDEN and (kind := _kind(name, families[name]))}
    roles |= dict.fromkeys(only_by_rule, _Role.OTHER)
    roles |= dict.fromkeys(_further_areas(roles, kinds, uses), _Role.AREA)
    kinds = {name: kind for name, kind in kinds.items() if roles[name] != _Role.AREA or kind == "docs"}
    return Scheme(
        areas=_patterns(_Role.AREA, roles, families, own_labels),
        types=_types(roles, kinds, uses),
        kinds={
            kind: tuple(name for name in kinds if kinds[name] == kind) for kind in KIND_NAMES if kind in kinds.values()
        },
        forbidden=_patterns(_Role.FORBIDDEN, roles, families, own_labels),
        only_by_rule=only_by_rule,
        verdicts=tuple(
            name
            for name in names
            if roles[name] == _Role.FORBIDDEN and (usage[name].comes_with_close or _VERDICT.search(name_in_words(name)))
        ),
        grave=tuple(
            name for name in names if _is_grave(name) and _named_role(name_in_words(families[name])) != _Role.AREA
        ),
        needs_reproduction=tuple(name for name in names if _NEEDS_REPRODUCTION.search(name_in_words(name))),
    )


def _is_grave(name: str) -> bool:
    return bool(_GRAVE.search(name_in_words(name))) and not _NOT_GRAVE.search(name_in_words(name))


def _families(names: list[str]) -> dict[str, str]:
    """Each label's prefix. One that no other label shares and that means nothing known is only part of a name."""
    prefixes = {name: prefix_of(name) for name in names}
    sizes = Counter(map(name_in_words, prefixes.values()))

    def is_family(word: str) -> bool:
        return bool(word) and (sizes[word] > 1 or _named_role(word) != _Role.UNKNOWN)

    return {name: prefix if is_family(name_in_words(prefix)) else "" for name, prefix in prefixes.items()}


def _named_role(family: str) -> _Role:
    return next((role for role, pattern in _FAMILIES.items() if family and pattern.fullmatch(family)), _Role.UNKNOWN)


def _kind(name: str, prefix: str) -> str | None:
    return kind_named(name[len(prefix) :])


def _family_roles(families: dict[str, str]) -> dict[str, _Role]:
    """The role that each prefix stands for. An unknown one, such as `C-`, is for types if it has bugs and features."""
    roles = {prefix: _named_role(name_in_words(prefix)) for prefix in set(families.values())}
    kinds = {(prefix, _kind(name, prefix)) for name, prefix in families.items() if prefix}
    typing = (prefix for prefix in roles if {(prefix, "bug"), (prefix, "feature")} <= kinds)
    return roles | {prefix: _Role.TYPE for prefix in typing if roles[prefix] == _Role.UNKNOWN}


def _role(name: str, prefix: str, role: _Role, used: Usage) -> _Role:
    """A label has its family's role, unless its name or its history shows that only people should add it."""
    words = name_in_words(name[len(prefix) :])
    is_for_people = _PROCESS.search(words) or _VERDICT.search(words) or _MONEY.search(name)
    if is_for_people and role != _Role.AREA:  # `area/ci` is a part of the project
        return _Role.FORBIDDEN
    if role == _Role.TYPE or _kind(name, prefix):  # the type from a form is often taken off again
        return role
    # Some maintainers choose an area only as they close an issue.
    if used.is_status or (used.comes_with_close and role != _Role.AREA):
        return _Role.FORBIDDEN
    return _Role.OTHER if role == _Role.UNKNOWN and used.follows_text is False else role


def _in_families_of_statuses(roles: dict[str, _Role], families: dict[str, str]) -> list[str]:
    """Where most of a family's labels are forbidden, the others are steps of the same process, whatever they say."""
    sizes, forbidden = Counter(families.values()), Counter(families[n] for n in roles if roles[n] == _Role.FORBIDDEN)
    of_statuses = {family for family, count in forbidden.items() if family and count >= max(sizes[family] / 2, 2)}
    return [name for name in roles if families[name] in of_statuses and roles[name] in (_Role.UNKNOWN, _Role.OTHER)]


def _further_areas(roles: dict[str, _Role], kinds: dict[str, str], uses: Mapping[str, int]) -> list[str]:
    """Where no prefix says `area`, or hardly any issue has such a label, every label with no other role is one."""
    rest = [name for name, role in roles.items() if role == _Role.UNKNOWN and name not in kinds]
    declared = [name for name, role in roles.items() if role == _Role.AREA]
    if sum(uses[name] + 1 for name in declared) >= _LEAST_AREA_SHARE * sum(uses[name] + 1 for name in rest):
        return []
    return rest + [name for name, kind in kinds.items() if kind == "docs" and roles[name] == _Role.UNKNOWN]


def _types(roles: dict[str, _Role], kinds: dict[str, str], uses: Mapping[str, int]) -> tuple[str, ...]:
    """List the types, most specific first: those of no known kind, and then each kind's, from rarest to commonest."""
    types = [name for name, role in roles.items() if role == _Role.TYPE and name not in kinds]
    for kind in KIND_NAMES:
        of_this_kind = (name for name in kinds if kinds[name] == kind and roles[name] != _Role.AREA)
        types += sorted(of_this_kind, key=uses.__getitem__)
    return tuple(types)


def _patterns(
    role: _Role, roles: dict[str, _Role], families: dict[str, str], own_labels: Collection[str]
) -> tuple[str, ...]:
    """The labels with a role. A whole family is written `prefix*`, which also covers labels that are made later."""
    # A pattern may cover a forbidden label too, since being forbidden always wins.
    others = [*(name for name in roles if roles[name] not in (role, _Role.FORBIDDEN)), *own_labels]

    @cache
    def fits(pattern: str) -> bool:
        return "*" not in pattern or not any(matches(other, [pattern]) for other in others)

    patterns = {}
    for name in (name for name in roles if roles[name] == role):
        options = (f"{families[name]}*", name) if families[name] else (name,)
        if fitting := next(filter(fits, options), None):
            patterns[fitting.casefold()] = fitting
    return tuple(sorted(patterns.values(), key=lambda pattern: (not pattern.endswith("*"), pattern.casefold())))

from dataclasses import replace

import pytest

from triage.config.labels import matches
from triage.issue import Fate, History, Issue
from triage.scaffold.scheme import find_scheme, find_waiting_label
from triage.scaffold.usage import Usage, find_usage

OWN = ("bot-triaged", "triage review")
SCHEMES = {  # areas | types | forbidden | the rest
    "letters": "A-parser,A-ci | C-cleanup,C-feature-request,C-bug | P-high,S-blocked,E-easy,C-accepted | O-linux",
    "slashes": "area/api,area/cli | kind/flake,kind/feature,kind/bug | priority/low,lifecycle/stale,lgtm | sig/node",
    "colons": "component: ui,component: db | Type: Question,Type: Bug | Status: New,ci: skip,needs: info | os: mac",
    "component letters": "c: engine,c: tools | enhancement,bug | P1,triage/accepted | platform: ios",
    "brackets": "[Package] Editor,[Package] Data | [Type] Enhancement,[Type] Bug | [Status] Stale,[Priority] High | ",
    "capitals": "Area-Setup/Install,Area-UI | Issue-Feature,Issue-Bug | Needs-Repro,Resolution-Duplicate,Priority-1 | ",
    "flat": "build,side-channel,tweak/refactor,user-documentation,ci | feature,bug | ci-flake,invalid,release,v1.2 | ",
    "emoji": "wallet,network | ✨ feature,:bug: bug,00 - Bug | 🔥 high priority,good first issue | ",
    "humps": "gopls,GoCommand | FeatureRequest | NeedsFix,HelpWanted,FrozenDueToAge,WaitingForInfo | ",
    "emoji codes": "wallet | :question: question,:bulb: feature request,:bug: bug | :money_with_wings: $5 | ",
    "steps": "Storage | kind::Bug | workflow::Patch available,Complexity: 🟩 Easy to do,💎 Bounty,対応しない,紧急 | ",
    "a family of statuses": "editor | bug | etapa: blocked,etapa: in progress,etapa: revisado | ",
    "synonyms": "ui,starter-kit | bug | showstopper,critical bug,Pri1,beginner friendly,PRs welcome,will not fix | ",
    "defaults": " | question,documentation,enhancement,bug | duplicate,help wanted,invalid,wontfix | ",
}


def scheme_of(uses):
    return find_scheme({name: Usage(kept=count) for name, count in uses.items()}, OWN)


@pytest.mark.parametrize("text", SCHEMES.values(), ids=SCHEMES)
def test_each_label_gets_its_role(text):
    areas, types, forbidden, rest = ([name for name in part.strip().split(",") if name] for part in text.split("|"))
    names = [*areas, *types, *forbidden, *rest, *OWN]
    scheme = scheme_of(dict.fromkeys(names, 10))
    assert [name for name in names if matches(name, scheme.areas)] == areas
    assert list(scheme.types) == types
    assert [name for name in names if matches(name, scheme.forbidden)] == forbidden


def test_a_family_is_one_pattern_that_covers_later_labels():
    scheme = scheme_of({"area/api": 1, "area/docs": 1, "P-high": 1, "P-low": 1, "bug": 1})
    assert (scheme.areas, scheme.forbidden) == (("area/*",), ("P-*",))
    assert scheme.kinds == {"docs": ("area/docs",), "bug": ("bug",)}


def test_a_hardly_used_prefix_does_not_hide_the_real_areas():
    assert scheme_of({"area/old": 2, "editor": 300, "terminal": 200}).areas == ("area/*", "editor", "terminal")


def test_no_pattern_forbids_the_bots_own_labels():
    scheme = scheme_of({"*triaged": 1, "triage*": 1, "triage review": 1})
    assert not any(matches(name, scheme.forbidden) for name in OWN)


def history():
    """Four hundred issues on ten subjects. Each label's name says nothing, or misleads."""
    subjects = ["parser", "cache", "editor", "printer", "solver", "router", "shell", "fonts", "sound", "ci"]
    for number in range(400):
        subject, labels, fates, by_bots = subjects[number % 10], [], {}, set()
        labels += {"parser": ["frontend"], "ci": ["CI"]}.get(subject, ["bug"])
        labels += ["wish"] * (number % 7 == 0) + ["shipped"] * (number % 11 == 0)
        fates |= {"shipped": Fate.ADDED_AT_CLOSE} if number % 11 == 0 else {}
        fates |= {"inbox": Fate.CAME_OFF} if number % 3 == 0 else {}
        fates |= {"ball-back": Fate.ANSWERED, "needs response": Fate.CAME_OFF} if number % 13 == 0 else {}
        by_bots |= ({"archived"} if number % 9 == 0 else set()) | ({"memory"} if subject == "cache" else set())
        past = History(label_fates=fates, automated_labels=frozenset(by_bots))
        yield Issue(number, f"The {subject} is wrong", labels=tuple(labels), history=past)


def test_history_shows_what_a_label_is_for():
    names = ["bug", "frontend", "CI", "memory", "wish", "shipped", "inbox", "ball-back", "needs response", "archived"]
    usage = find_usage(names, list(history()))
    scheme = find_scheme(usage, OWN)
    assert scheme.areas == ("CI", "frontend", "memory")
    assert scheme.forbidden == ("archived", "ball-back", "inbox", "needs response", "shipped")
    assert find_waiting_label(usage) == "ball-back"


def subjects(label, **fields):
    """A tenth of the issues are about a dark theme, and get the label. Half of the others are open."""
    for number in range(400):
        if number % 10:
            yield Issue(number, f"The parser is wrong {number}", labels=("bug",), closed=number % 2 == 0)
        else:
            yield Issue(number, "Add a dark theme", labels=(label,), **fields)


@pytest.mark.parametrize("fates", [{"見送り": Fate.ADDED_AT_CLOSE}, {}], ids=["from an export", "from any file"])
def test_what_comes_with_a_close_is_a_verdict_though_the_text_foretells_it(fates):
    issues = list(subjects("見送り", closed=True, history=History(label_fates=fates)))
    scheme = find_scheme(find_usage(["bug", "見送り"], issues), OWN)
    assert (scheme.forbidden, scheme.verdicts, scheme.areas) == (("見送り",), ("見送り",), ())


def test_issues_that_name_a_label_do_not_lift_what_its_name_forbids():
    issues = [replace(each, title=f"{each.labels[0]}: {each.title}") for each in subjects("bounty")]
    assert find_scheme(find_usage(["bug", "bounty"], issues), OWN).forbidden == ("bounty",)


def test_correcting_the_bot_does_not_forbid_the_label():
    stayed, corrected = History(our_labels=frozenset({"area: cli"})), History(label_fates={"area: cli": Fate.CAME_OFF})
    issues = [Issue(number, "It fails", history=stayed if number >= 5 else corrected) for number in range(35)]
    assert find_scheme(find_usage(["area: cli"], issues), OWN).areas == ("area: *",)


def test_a_label_that_titles_name_is_an_area_however_many_logs_name_it_too():
    titles = {number: "It is wrong" if number % 5 else "The tool is wrong" for number in range(1800)}
    issues = [Issue(n, title, "tool", ("bug",) if n % 60 else ("tool",)) for n, title in titles.items()]
    assert find_usage(["tool"], issues)["tool"].follows_text


@pytest.mark.parametrize(
    ("names", "waiting"),
    [
        (["Needs-Team-Response", "Needs-Author-Feedback"], "Needs-Author-Feedback"),
        (["NeedsFix", "WaitingForInfo"], "WaitingForInfo"),
        (["waiting for maintainer response", "bug"], None),
    ],
)
def test_without_history_the_waiting_label_goes_by_its_name(names, waiting):
    assert find_waiting_label(find_usage(names, [])) == waiting

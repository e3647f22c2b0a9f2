import pytest

from triage.config.labels import matches
from triage.scaffold.scheme import find_scheme

OWN = ("bot-triaged", "triage review")
SCHEMES = {  # areas | types | forbidden | the rest
    "letters": "A-parser,A-ci | C-cleanup,C-feature-request,C-bug | P-high,S-blocked,E-easy,C-accepted | O-linux",
    "slashes": "area/api,area/cli | kind/flake,kind/feature,kind/bug | priority/low,lifecycle/stale,lgtm | sig/node",
    "colons": "component: ui,component: db | Type: Question,Type: Bug | Status: New,ci: skip,needs: info | os: mac",
    "component letters": "c: engine,c: tools | enhancement,bug | P1,triage/accepted | platform: ios",
    "brackets": "[Package] Editor,[Package] Data | [Type] Enhancement,[Type] Bug | [Status] Stale,[Priority] High | ",
    "capitals": "Area-Settings,Area-Input | Issue-Feature,Issue-Bug | Needs-Repro,Resolution-Duplicate,Priority-1 | ",
    "flat": "build,side-channel,tweak/refactor,user-documentation,circuits | feature,bug | ci,invalid,release,v1.2 | ",
    "emoji": "wallet,network | ✨ feature,:bug: bug,00 - Bug | 🔥 high priority,good first issue | ",
    "defaults": " | question,documentation,enhancement,bug | duplicate,help wanted,invalid,wontfix | ",
}


@pytest.mark.parametrize("text", SCHEMES.values(), ids=SCHEMES)
def test_each_label_gets_its_role(text):
    areas, types, forbidden, rest = ([name for name in part.strip().split(",") if name] for part in text.split("|"))
    names = [*areas, *types, *forbidden, *rest, *OWN]
    scheme = find_scheme(dict.fromkeys(names, 10), OWN)
    assert [name for name in names if matches(name, scheme.areas)] == areas
    assert list(scheme.types) == types
    assert [name for name in names if matches(name, scheme.forbidden)] == forbidden


def test_a_family_is_one_pattern_that_covers_later_labels():
    scheme = find_scheme({"area/api": 1, "area/docs": 1, "P-high": 1, "P-low": 1, "bug": 1}, OWN)
    assert (scheme.areas, scheme.forbidden) == (("area/*",), ("P-*",))
    assert scheme.kinds == {"docs": ("area/docs",), "bug": ("bug",)}


def test_a_hardly_used_prefix_does_not_hide_the_real_areas():
    assert find_scheme({"area/old": 2, "editor": 300, "terminal": 200}, OWN).areas == ("area/*", "editor", "terminal")


def test_no_pattern_forbids_the_bots_own_labels():
    scheme = find_scheme({"*triaged": 1, "triage*": 1, "triage review": 1}, OWN)
    assert not any(matches(name, scheme.forbidden) for name in OWN)

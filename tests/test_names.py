"""Names of labels compare without regard to letter case, whichever side spells them how."""

import pickle

from triage.support.names import ByName, Names, same_name


def test_a_set_ignores_case_and_so_does_any_set_made_from_it():
    names = Names(["Bug", "UI", None])
    assert "BUG" in names and None not in names
    assert (names - ["ui"], names & {"BUG"}, names | ["Docs"]) == ({"bug"}, {"bug"}, {"bug", "ui", "docs"})
    made = (names - ["ui"], names & {"BUG"}, names | ["Docs"], pickle.loads(pickle.dumps(names)))
    assert all("Bug" in each for each in made)


def test_a_mapping_ignores_case():
    colours = ByName({"Bug": "red"})
    colours["BUG"] = "blue"
    assert (dict(colours), colours.get("bUg"), "Docs" in colours) == ({"bug": "blue"}, "blue", False)


def test_a_missing_name_is_the_same_as_no_other():
    assert same_name("Bug", "bug") and not same_name(None, None) and not same_name("", "")

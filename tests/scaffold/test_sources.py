"""Whose issue forms a repository has: its own, its owner's, or none."""

import pytest

from triage.config.forms import FORMS_FOLDER
from triage.scaffold.sources import ApiSource, CheckoutSource, find_forms

FORM = b"body:\n- attributes: {label: Part, options: [API]}"
NOT_FORMS = {
    "bug.md": b"---\nname: Bug\n---\n",
    "config.yml": b"blank_issues_enabled: false",
    "screenshot.png": b"\x89PNG\x00\xff",
    "old/bug.yml": FORM,
}


@pytest.fixture
def forms_found(bot, tmp_path):
    """The names of the forms, given the repository's own files on GitHub and in a checkout. Its owner has a form."""
    bot.github.add_repository("pytorch/.github").files = {f"{FORMS_FOLDER}/owners.yml": FORM.decode()}

    def found(pushed, local):
        bot.repository.files = {
            f"{FORMS_FOLDER}/{name}": content.decode() if content.isascii() else content
            for name, content in pushed.items()
        }
        (folder := tmp_path / "checkout" / FORMS_FOLDER).mkdir(parents=True)
        for name, content in local.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_bytes(content)
        with bot.connect() as repository:
            forms = find_forms([CheckoutSource(tmp_path / "checkout"), ApiSource(repository)], pytest.fail)
        return [form.path.removeprefix(f"{FORMS_FOLDER}/") for form in forms]

    return found


def test_the_owners_forms_apply_when_the_repository_has_no_file_in_its_folder(forms_found):
    assert forms_found({}, {}) == ["owners.yml"]


@pytest.mark.parametrize("name", NOT_FORMS)
@pytest.mark.parametrize("is_pushed", [True, False], ids=["through the API", "in a checkout"])
def test_any_file_of_its_own_keeps_the_owners_forms_out(forms_found, name, is_pushed):
    own = {name: NOT_FORMS[name]}
    assert (forms_found(own, {}) if is_pushed else forms_found({}, own)) == []


def test_its_own_forms_are_found_among_other_files(forms_found):
    assert forms_found(NOT_FORMS | {"pushed.yml": FORM}, NOT_FORMS) == ["pushed.yml"]


def test_the_forms_in_a_checkout_come_first(forms_found):
    assert forms_found({"pushed.yml": FORM}, NOT_FORMS | {"local.yml": FORM}) == ["local.yml"]

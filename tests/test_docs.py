"""The manual's links lead somewhere, and its examples work."""

import re
import shutil
from pathlib import Path

import pytest

from triage.config import load_config
from triage.config.overlay import OwnFiles, lay_over
from triage.decide import steps
from triage.model.cues import CueReader

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


@pytest.fixture
def derived(tmp_path):
    """What auto mode would derive for the example repository, whose labels the manual uses."""
    shutil.copytree(ROOT / "examples/rules/.github/triage", tmp_path, dirs_exist_ok=True)
    (tmp_path / "playbook.toml").write_text('[labels]\nareas = ["area: *"]\n')
    shutil.copy(ROOT / "triage/scaffold/starter/templates.json", tmp_path)
    return tmp_path


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.S)


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.S)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def leads_somewhere(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    links = re.findall(r"\]\((?!http)([^)\s]+)\)", prose(page))
    assert links
    assert [link for link in links if not leads_somewhere(page, link)] == []


def test_the_readme_links_to_every_page():
    linked = set(re.findall(r"\]\(docs/([\w-]+\.md)", prose(ROOT / "README.md")))
    assert linked == {page.name for page in ROOT.glob("docs/*.md")}


def test_every_page_that_the_source_or_a_configuration_names_exists():
    patterns = ("triage/**/*.py", "triage/**/*.toml", "*.toml", "*.yml", "examples/**/*.toml", ".github/**/*.yml")
    files = [path for pattern in patterns for path in ROOT.glob(pattern)]
    named = {name for path in files for name in re.findall(r"(?<![\w/])docs/[\w-]+\.md", path.read_text("utf-8"))}
    assert named
    assert [name for name in sorted(named) if not (ROOT / name).exists()] == []


@pytest.mark.parametrize("page", [page for page in PAGES if page.name != "pytorch.md"], ids=lambda page: page.name)
def test_only_the_page_for_pytorch_uses_the_playbooks_ids(page):
    assert re.findall(r"\b(?:[1-5](?:\.[56])?[a-d]|A\d\d?|[WT][1-3])\b", page.read_text("utf-8")) == []


@pytest.mark.parametrize(
    "text",
    [pytest.param(text, id=f"{page.name}-{n}") for page in PAGES for n, text in enumerate(blocks(page, "toml"), 1)],
)
def test_every_playbook_in_the_manual_loads(derived, text):
    config = lay_over(derived, OwnFiles({"playbook.toml": text}))
    CueReader(config)
    assert not config.warnings
    assert config.playbook.evidence != load_config(derived).playbook.evidence or "evidence" not in text


def test_the_python_examples_run_and_their_test_needs_their_step(monkeypatch):
    names = {}
    _kind_of_write, *examples = blocks(ROOT / "docs/architecture.md", "python")  # test_new_kind.py runs the first
    for code in examples:
        exec(code, names)
    with pytest.raises(AssertionError):
        names["test_a_breached_licence_is_flagged"]()
    monkeypatch.setattr(steps, "STEPS", (*steps.STEPS, names["licence_breach"]))
    names["test_a_breached_licence_is_flagged"]()

"""The manual's links lead somewhere, and its configurations load."""

import re
import shutil
from pathlib import Path

import pytest

from triage.config import load_config
from triage.decide import steps
from triage.model.cues import CueReader

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
PLAYBOOKS = [text for page in PAGES for text in re.findall(r"```toml\n(.*?)```", page.read_text("utf-8"), re.S)]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere():
    links = [(page, link) for page in PAGES for link in re.findall(r"\]\((?!http)([^)\s]+)\)", page.read_text("utf-8"))]
    assert links
    for page, link in links:
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists() and (not anchor or anchor in anchors(target)), f"{page.name}: {link}"


@pytest.mark.parametrize("text", PLAYBOOKS, ids=range(len(PLAYBOOKS)))
def test_every_playbook_in_the_manual_loads(tmp_path, text):
    if "area: cli" in text:  # it speaks of the example repository's labels
        shutil.copytree(ROOT / "examples/rules/.github/triage", tmp_path, dirs_exist_ok=True)
    (tmp_path / "playbook.toml").write_text(text if "extends" in text else f'extends = "pytorch"\n{text}')
    config = load_config(tmp_path)
    CueReader(config)
    assert config.playbook.evidence != load_config().playbook.evidence or "evidence" not in text


def test_the_python_examples_run_and_their_test_needs_their_step(monkeypatch):
    names = {}
    for code in re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text("utf-8"), re.S):
        exec(code, names)
    with pytest.raises(AssertionError):
        names["test_5d_lost_data_is_flagged"]()
    monkeypatch.setattr(steps, "STEPS", (*steps.STEPS, names["data_loss"]))
    names["test_5d_lost_data_is_flagged"]()

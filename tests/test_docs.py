"""The manual's links lead somewhere, and its configurations load."""

import re
import shutil
from pathlib import Path

import pytest

from triage.classify.evidence import EvidenceReader
from triage.config import load_config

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
    EvidenceReader(config)
    assert config.playbook.evidence != load_config().playbook.evidence or "evidence" not in text

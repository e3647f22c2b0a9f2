"""Imports run one way, in the order of the table in docs/architecture.md."""

import ast
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def imports():
    """Each pair of a module of ours and a module of ours that it imports, without `triage.` in front."""
    for path in set((ROOT / "triage").rglob("*.py")) - {ROOT / "triage/__init__.py"}:
        importer = ".".join(path.relative_to(ROOT / "triage").with_suffix("").parts)
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("triage."):
                yield importer, node.module.removeprefix("triage.")


IMPORTS = list(imports())


def layer(module):
    return module.split(".")[0]


def test_each_layer_imports_only_from_those_above_it():
    rows = re.findall(r"^\| (`\w.*?) \|", (ROOT / "docs/architecture.md").read_text(), re.M)
    rank = {name: position for position, row in enumerate(rows) for name in re.findall(r"\w+", row)}
    assert [pair for pair in IMPORTS if rank[layer(pair[1])] > rank[layer(pair[0])]] == []


@pytest.mark.parametrize("pure", ["model", "classify", "decide", "pipeline"])
def test_what_plans_an_issue_knows_nothing_of_github(pure):
    assert [pair for pair in IMPORTS if layer(pair[0]) == pure and layer(pair[1]) in ("github", "timeline")] == []


def test_a_timeline_is_read_from_a_snapshot_alone():
    used = {module for importer, module in IMPORTS if layer(importer) == "timeline" and layer(module) == "github"}
    assert used == {"github.snapshot"}


def test_a_sweep_with_the_queue_needs_no_library_for_learning_or_for_pages():
    """The action installs those only for the commands that use them."""
    modules = "triage.action.main, triage.digest, triage.report.queue, triage.report.render"
    code = f"import sys, {modules}; print(*sys.modules.keys() & {{'sklearn', 'scipy', 'jinja2', 'rich', 'click'}})"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "\n"

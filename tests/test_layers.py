"""Imports run one way, in the order of the table in docs/architecture.md."""

import ast
import re
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_each_layer_imports_only_from_those_above_it():
    rows = re.findall(r"^\| (`\w.*?) \|", (ROOT / "docs/architecture.md").read_text(), re.M)
    rank = {name: position for position, row in enumerate(rows) for name in re.findall(r"\w+", row)}
    upward = []
    for path in set((ROOT / "triage").rglob("*.py")) - {ROOT / "triage/__init__.py"}:
        layer = path.relative_to(ROOT / "triage").parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("triage."):
                upward += [(path.name, node.module)] * (rank[node.module.split(".")[1]] > rank[layer])
    assert upward == []

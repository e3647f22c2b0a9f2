"""Redraws the README's pictures from real output: python -m docs.picture

The queue's needs Chromium, and the fake GitHub of the tests.
"""

import io
import os
import re
import subprocess
import sys
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from markdown_it import MarkdownIt
from rich.console import Console
from rich.text import Text

from tests.action.harness import example, run_main
from tests.fakes.github import FakeGitHub
from tests.live.harness import label_names
from triage.github.client import SystemClock

ROOT = Path(__file__).parents[1]
STYLE = """
body { font: 14px/1.5 "Noto Sans", sans-serif; color: #1f2328; margin: 8px 24px }
h2, h3 { margin: 14px 0 4px } ul { margin: 2px 0; padding-left: 22px } ul ul { list-style: none; padding: 0 }
a { color: #0969da } code { background: #eff1f3; border-radius: 6px; padding: 2px 5px; font-size: 85% }
"""


def draw_plans() -> None:
    files = sorted((ROOT / "examples").glob("[1-5]*.md"))
    command = [Path(sys.executable).with_name("triage"), "plan", *files, "--release", "2.13", "--classifier", "local"]
    output = subprocess.run(command, env=os.environ | {"FORCE_COLOR": "1"}, capture_output=True, text=True, check=True)
    console = Console(record=True, width=118, file=io.StringIO())
    console.print(Text.from_ansi(output.stdout.rstrip()))
    picture = console.export_svg(title="triage plan examples/[1-5]*.md --release 2.13", unique_id="triage")
    (ROOT / "docs/plan.svg").write_text(re.sub(r"@font-face {.*?}", "", picture, flags=re.S))  # nothing to fetch


def queue_of_the_examples(folder: Path) -> str:
    """The examples were opened three days ago, and one of them twice. The action sweeps them with `queue: true`."""
    with FakeGitHub(SystemClock()) as github:
        repository = github.add_repository("pytorch/pytorch", label_names())
        for name in ("feature-request", "distributed-crash", "wrong-repository", "feature-request"):
            repository.open_issue(*example(name), age=timedelta(days=3))
        github.add_repository("pytorch/audio", ["bot-triaged"])
        run_main(github, folder, queue="true")
        return str(repository.issues[len(repository.issues)].body)


def draw_queue() -> None:
    with TemporaryDirectory() as folder:
        body = MarkdownIt().render(queue_of_the_examples(Path(folder))).replace("<li>[ ]", "<li><input type=checkbox>")
        (page := Path(folder, "queue.html")).write_text(
            f"<meta charset=utf-8><style>{STYLE}</style><h2>Triage queue</h2>{body}"
        )
        options = ["--headless", "--disable-gpu", "--disable-background-networking", "--hide-scrollbars"]
        options += [
            f"--user-data-dir={folder}/profile",
            "--window-size=820,590",
            *["--no-sandbox"] * (os.geteuid() == 0),
        ]
        subprocess.run(["chromium", *options, f"--screenshot={ROOT}/docs/queue.png", page.as_uri()], check=True)


if __name__ == "__main__":
    draw_plans()
    draw_queue()

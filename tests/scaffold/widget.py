"""The repository of examples/rules: eleven labels, two issue forms and, on request, a history."""

import re
import shutil
from datetime import timedelta
from pathlib import Path

EXAMPLE = Path(__file__).parents[2] / "examples/rules"
NAME = "acme/widget"
LABELS = [
    *("area: api", "area: cli", "area: import/export", "documentation", "bug", "enhancement"),
    *("os: linux", "os: windows", "priority: high", "needs info", "needs repro"),
]


def add_widget(github):
    repository = github.add_repository(NAME, LABELS)
    repository.roles["octocat"] = "write"
    return repository


def check_out(folder):
    """A checkout with the example's forms and no configuration yet."""
    shutil.copytree(EXAMPLE / ".github/ISSUE_TEMPLATE", folder / ".github/ISSUE_TEMPLATE")
    return folder / ".github/triage"


def bug_report(component="CLI", version="1.4.0", steps="Run `widget --help`.", systems=()):
    """As GitHub writes the bug form into a body."""
    boxes = "\n".join(f"- [{'x' if name in systems else ' '}] {name}" for name in ("Linux", "Windows", "FreeBSD"))
    answers = {"Component": component, "Version": version, "Steps to reproduce": steps, "Where does it happen?": boxes}
    return "\n\n".join(f"### {name}\n\n{answer or '_No response_'}" for name, answer in answers.items())


def uncomment_examples(folder):
    """As the manual says to: take the `#` off the owner's rule and the type's, which end the file."""
    path = folder / "playbook.toml"
    rest, start, examples = path.read_text().partition("# # To give an area an owner")
    path.write_text(rest + re.sub(r"(?m)^# ", "", start + examples))


SUBJECTS = {
    "area: cli": ("flag", "prompt", "terminal", "subcommand", "completion"),
    "area: api": ("endpoint", "client", "request", "token", "pagination"),
    "area: import/export": ("spreadsheet", "column", "delimiter", "archive", "encoding"),
}
FAULTS = ("is ignored", "is shown twice", "has the wrong order", "is cut off", "is left empty")


def add_history(repository, count=150):
    """Closed issues whose areas a maintainer chose, and which their words tell."""
    for number in range(count):
        area, words = list(SUBJECTS.items())[number % 3]
        title = f"The {words[number % 5]} {FAULTS[number // 5 % 5]}"
        body = f"{title} when I change the {words[number // 3 % 5]}."
        issue = repository.open_issue(title, body, age=timedelta(days=100 + count - number))
        issue.attach([area, "bug"], "maintainer", issue.created_at + timedelta(hours=1))
        issue.state, issue.closed_at = "closed", issue.created_at + timedelta(days=1)

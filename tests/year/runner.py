"""Runs the shipped workflows on a simulated clock: their schedule, their conditions and their caches.

It understands only what those files use, and fails on anything else.
"""

import re
import shutil
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cache
from itertools import count
from pathlib import Path

import yaml

WORKFLOWS = Path(__file__).parents[2] / ".github/workflows"
UNUSED_FOR = timedelta(days=7)  # GitHub drops a cache entry that nothing has read for this long
_TOKEN = re.compile(r"'[^']*'|&&|\|\||!=|!|[A-Za-z][\w.-]*\(?")
_OPERATORS = {"&&": " and ", "||": " or ", "!=": "!=", "!": " not "}
_FUNCTIONS = {"always": lambda: True, "format": str.format, "startsWith": str.startswith}
_DATE_STEP = re.compile(r'echo "(\w+)=\$\(date -u \+(\S+)\)" >> ?"\$GITHUB_OUTPUT"\s*')


@cache
def workflow(name):
    return yaml.safe_load((WORKFLOWS / name).read_text())


def scheduled(name, day):
    """The runs of a day, each as its time and its cron line."""
    for cron in (line["cron"] for line in workflow(name)[True]["schedule"]):  # YAML reads the key `on` as true
        minute, hours, day_of_month, month, weekdays = cron.split()
        assert day_of_month == month == "*"
        if day.isoweekday() % 7 in _values(weekdays, 7):
            yield from ((day.replace(hour=hour, minute=int(minute)), cron) for hour in _values(hours, 24))


def _values(field, end):
    return range(end) if field == "*" else [int(value) for value in field.split(",")]


@dataclass
class Entry:
    content: bytes
    used_at: datetime


@dataclass
class Cache:
    clock: object
    entries: dict = field(default_factory=dict)  # oldest first
    expired: int = 0

    def restore(self, path, key, prefixes):
        alive = {name: entry for name, entry in self.entries.items() if self.clock.now() - entry.used_at < UNUSED_FOR}
        self.entries, self.expired = alive, self.expired + len(self.entries) - len(alive)
        fitting = (name for prefix in (key, *prefixes) for name in reversed(alive) if name.startswith(prefix))
        if found := next(fitting, ""):
            alive[found].used_at = self.clock.now()
            path.write_bytes(alive[found].content)
        return found

    def save(self, path, key):
        """An entry is never replaced."""
        if path.exists():
            self.entries.setdefault(key, Entry(path.read_bytes(), self.clock.now()))


class Runner:
    """`action` stands for `uses: ./`. It is given the step's inputs, and returns whether it succeeded."""

    def __init__(self, clock, temp, variables, action):
        self.cache, self._clock, self._temp, self._action = Cache(clock), clock, temp, action
        self._variables = {f"vars.{name}": value for name, value in variables.items()}
        self._run_ids = count(1)

    def run(self, name, cron):
        """Run the workflow's one job on a fresh machine, and return whether it succeeded."""
        shutil.rmtree(self._temp, ignore_errors=True)
        self._temp.mkdir()
        (job,) = workflow(name)["jobs"].values()
        context = self._variables | {
            "runner.temp": str(self._temp),
            "github.run_id": next(self._run_ids),
            "github.run_attempt": 1,
            "github.event_name": "schedule",
            "github.event.schedule": cron,
        }
        assert _evaluate(job["if"], context)
        succeeded = True
        for step in job["steps"]:
            condition, outcome = step.get("if", "'true'"), "skipped"
            if (succeeded or "always()" in condition) and _evaluate(condition, context):
                outcome = "success" if self._step(step, context) else "failure"
            context[f"steps.{step.get('id')}.outcome"] = outcome
            succeeded &= outcome != "failure"
        return succeeded

    def _step(self, step, context):
        inputs = {name: _expand(str(value), context) for name, value in step.get("with", {}).items()}
        outputs, uses = f"steps.{step.get('id')}.outputs", step.get("uses", "").partition("@")[0]
        if uses == "./":
            return self._action(inputs)
        if uses == "actions/cache/restore":
            found = self.cache.restore(Path(inputs["path"]), inputs["key"], inputs.get("restore-keys", "").split())
            context[f"{outputs}.cache-matched-key"] = found
        elif uses == "actions/cache/save":
            self.cache.save(Path(inputs["path"]), inputs["key"])
        elif uses != "actions/checkout":
            name, pattern = _DATE_STEP.fullmatch(step["run"]).groups()
            context[f"{outputs}.{name}"] = self._clock.now().strftime(pattern)
        return True


def _expand(text, context):
    return re.sub(r"\$\{\{(.*?)\}\}", lambda found: str(_evaluate(found[1], context)), text)


def _evaluate(expression, context):
    return eval(_compiled(expression), {"context": context, **_FUNCTIONS})


@cache
def _compiled(expression):
    """A workflow's expression as Python. Whatever is unset is the empty string, as on GitHub."""

    def translate(found):
        token = found[0]
        is_python = token.startswith("'") or token.endswith("(")
        return token if is_python else _OPERATORS.get(token, f"context.get({token!r}, '')")

    return compile(_TOKEN.sub(translate, expression).strip(), "a workflow", "eval")

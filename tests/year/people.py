"""A made-up project's reporters and maintainer. The maintainer keeps a count of their own, to check the digest by."""

import json
from collections import Counter
from dataclasses import dataclass, field
from datetime import timedelta

from tests.learn.histories import FILLER, OPENINGS, TOPICS

BOT = "github-actions[bot]"
MARKER, TRIAGED, REVIEW, URGENT, WRONG = "bot-triaged", "triaged", "needs review", "urgent", "bot was wrong"
LABELS = [*TOPICS, *OPENINGS, MARKER, TRIAGED, REVIEW, URGENT, WRONG]
PLAYBOOK = f"""
[labels]
triaged = "{TRIAGED}"
review = "{REVIEW}"
areas = ["area/*"]
types = ["feature", "bug"]
kinds = {{ bug = ["bug"], feature = ["feature"] }}
grave = ["{URGENT}"]
mislabeled = ["{WRONG}"]

[questions]
close = true
ask_when_unclear = true
"""
TEMPLATES = {"redirect_to_forum": "Please ask on the forum.", "request_more_info": "Please tell us more."}


def write_config(folder):
    folder.mkdir()
    templates = {key: {"comment": comment} for key, comment in TEMPLATES.items()}
    (folder / "playbook.toml").write_text(PLAYBOOK)
    (folder / "labels.json").write_text(json.dumps({"labels": [{"name": name} for name in (*TOPICS, *OPENINGS)]}))
    (folder / "templates.json").write_text(json.dumps({"templates": templates}))
    return folder


@dataclass
class Tally:
    """What the maintainer did to one issue after the bot."""

    removed: list = field(default_factory=list)
    corrected: bool = False
    missed_grave: bool = False


class People:
    def __init__(self, repository, chance):
        self.repository, self.chance = repository, chance
        self.tallies = {}  # by issue, for those opened during the year
        self.acts = Counter()
        self._unseen, self._areas = [], {}

    def write_history(self, issues):
        for days in range(issues + 400, 400, -1):
            title, body, area, kind = self._report()
            issue = self.repository.open_issue(title, body, age=timedelta(days=days))
            issue.label(area, kind, TRIAGED)
            issue.state = "closed"

    def open_issue(self):
        title, body, area, _ = self._report()
        odd = {
            "question": (
                f"How do I configure the {TOPICS[area][0]}?",
                "Is there a recommended way to do this? Thanks.",
            ),
            "unclear": ("help", ""),
            "crash": (title, f"It ends in a segmentation fault. {body}"),
        }
        title, body = self.chance.choices([(title, body), *odd.values()], [14, 2, 2, 2])[0]
        issue = self.repository.open_issue(title, body)
        self.tallies[issue] = Tally()
        self._unseen.append(issue)
        self._areas[issue] = area if self.chance.random() < 0.88 else self.chance.choice(list(TOPICS))

    def look_at_issues(self):
        """An issue that the bot has handled is looked at once, some days later."""
        for issue in [issue for issue in self._unseen if MARKER in issue.labels and self.chance.random() < 0.3]:
            self._unseen.remove(issue)
            if issue.state == "closed":
                self._perhaps_reopen(issue)
            elif issue.comments:
                self._perhaps_answer(issue)
            else:
                self._check_labels(issue)

    def _report(self):
        area, kind = self.chance.choice(list(TOPICS)), self.chance.choice(list(OPENINGS))
        words = " ".join(self.chance.sample(TOPICS[area], 2))
        title = f"{self.chance.choice(OPENINGS[kind])} {words} {len(self.repository.issues)}".replace("Crash", "Error")
        return title, f"It is about the {' and the '.join(self.chance.sample(FILLER, 3))}, with {words}.", area, kind

    def _perhaps_reopen(self, issue):
        if self._decides("reopen", 0.3):
            issue.reopen()
            self.tallies[issue].corrected = True

    def _perhaps_answer(self, issue):
        if self._decides("answer", 0.5):
            issue.edit(self._report()[1])

    def _check_labels(self, issue):
        tally, area = self.tallies[issue], self._areas[issue]
        if wrong := [name for name in issue.labels if name in TOPICS and name != area]:
            issue.unlabel(*wrong)
            tally.removed, tally.corrected = wrong, True
            self.acts["remove"] += 1
        issue.label(area)
        if self._decides("mark wrong", 0.03):
            issue.label(WRONG)
            tally.corrected = True
        if self._decides("find grave", 0.06):
            issue.label(URGENT)
            tally.missed_grave = REVIEW not in issue.labels
        if TRIAGED in issue.labels and self._decides("let Copilot tidy", 0.05):
            issue.unlabel(*(name for name in issue.labels if name in OPENINGS), by="Copilot")
        if REVIEW in issue.labels and self.chance.random() < 0.8:
            issue.unlabel(REVIEW)
        if self.chance.random() < 0.9:
            issue.close()

    def _decides(self, act, chance):
        does = self.chance.random() < chance
        self.acts[act] += does
        return does

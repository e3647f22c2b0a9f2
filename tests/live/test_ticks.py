"""The queue's issue, and what a tick in it does."""

import random
import re

import pytest

from tests.digest.support import CRASH, digest_of, labelled
from tests.fakes.github import APP_TOKEN, PERSONAL_TOKEN, WORKFLOW_TOKEN, Fault
from tests.live.harness import state, tick
from triage.issue import QUEUE_OPENING
from triage.live import export_issues
from triage.read.history import read_history

VAGUE = "nothing Slow on long inputs", "The kernel needs a minute for a tensor of one million elements."
COPY = "nothing The blinking cursor leaves trails", "With xylophone mode on, each blink of the cursor leaves a trail."
ADD, CLOSE, UNFLAG = "Add `", "Close ", "Take `triage review` off"
TOKENS = pytest.mark.parametrize("token", [WORKFLOW_TOKEN, PERSONAL_TOKEN], ids=["workflow", "personal"])


class Scene:
    """A flagged issue, one with a suggested label, a copy of an older one, and the queue that lists them."""

    def __init__(self, bot):
        self.bot = bot
        self.original = bot.open(*COPY)
        self.original.label("triaged")
        self.copy, self.vague = bot.open(*COPY), labelled(bot, VAGUE[0], "has workaround", body=VAGUE[1])
        self.flagged = labelled(bot, "nothing It stops", "triage review", "module: crash", body=CRASH)
        self.queue = bot.keep_queue()
        self.label = re.search(rf'"number":{self.vague.number},"act":"label","value":"(.*?)"', self.queue.body)[1]
        self.add = f'"number":{self.vague.number},"act":"label","value":"{self.label}"'

    def event(self, by="maintainer"):
        report = self.bot.event(self.queue, "edited", by)
        assert not report.failed, report.errors
        return report

    def states(self):
        return [state(each) for each in (self.original, self.copy, self.vague, self.flagged)]


@pytest.fixture
def scene(bot, request):
    bot.token = (
        request.node.callspec.params.get("token", WORKFLOW_TOKEN) if hasattr(request.node, "callspec") else bot.token
    )
    return Scene(bot)


@TOKENS
def test_each_tick_is_carried_out_once_and_its_entry_leaves(bot, scene, token):
    for words in (scene.add, CLOSE, UNFLAG):
        tick(scene.queue, words, by="operator")
        scene.event("operator")
    assert scene.vague.labels == ["has workaround", "bot-triaged", scene.label]
    assert (scene.copy.state_reason, scene.copy.duplicate_of, scene.copy.labels) == ("duplicate", scene.original, [])
    assert scene.flagged.labels == ["module: crash", "bot-triaged"]
    writes = len(bot.github.writes)
    scene.event()
    bot.sweep()
    assert len(bot.github.writes) == writes
    assert "Nothing needs a person" in bot.keep_queue().body


def test_the_queue_is_written_only_when_it_changes_and_is_never_triaged(bot, scene):
    bot.sweep()
    bot.keep_queue()
    writes = len(bot.github.writes)
    bot.github.clock.advance(hours=30)
    for report in (bot.sweep(), bot.event(scene.queue, "opened"), bot.manual(scene.queue)):
        assert not report.failed
    assert bot.keep_queue() is scene.queue
    assert (len(bot.github.writes), scene.queue.labels) == (writes, [])
    assert scene.queue.number not in bot.classifier.seen


def test_an_outsiders_imitation_is_triaged_like_any_issue_and_its_boxes_do_nothing(bot, scene):
    imitation = bot.open("bug", scene.queue.body)
    tick(imitation, CLOSE)
    assert not bot.event(imitation, "edited", "maintainer").failed
    assert (scene.copy.state, "module: nn" in imitation.labels, bot.keep_queue()) == ("open", True, scene.queue)


@pytest.mark.parametrize("by", ["passer-by", "renovate[bot]", "github-actions[bot]"])
def test_only_a_maintainers_tick_counts_even_once_a_maintainer_has_ticked_another_box(bot, scene, by):
    tick(scene.queue, CLOSE, by=by)
    tick(scene.queue, scene.add, by="insider")
    scene.event("insider")
    assert (scene.copy.state, scene.label in scene.vague.labels) == ("open", True)


@pytest.mark.parametrize(
    "forge",
    [
        lambda scene, body: body.replace(scene.label, "high priority"),
        lambda scene, body: body.replace(f"Add `{scene.label}`", "Say thanks"),
        lambda scene, body: body.replace(f"- [#{scene.vague.number}]", "- [#99]"),
        lambda scene, body: body.replace(f'"number":{scene.vague.number}', f'"number":{scene.original.number}'),
    ],
    ids=["another label", "other words", "under another issue", "for another issue"],
)
@pytest.mark.parametrize("forger", ["maintainer", "github-actions[bot]"])
def test_an_edited_box_orders_nothing(scene, forge, forger):
    before = scene.states()
    scene.queue.edit(forge(scene, scene.queue.body), by=forger)
    entry = scene.queue.body.partition("### Suggested labels")
    scene.queue.edit(entry[0] + entry[1] + entry[2].replace("[ ]", "[x]", 1), by="maintainer")
    scene.event()
    assert scene.states() == before


def test_a_note_in_the_body_does_not_spoil_a_tick(scene):
    scene.queue.edit(f"A note.\r\n\r\n{scene.queue.body}".replace("\n", "\r\n"), by="maintainer")
    tick(scene.queue, CLOSE)
    scene.event()
    assert scene.copy.state == "closed"


def test_a_tick_that_is_written_over_is_not_lost(bot, scene):
    def tick_just_before_the_rewrite(request):
        if request.method == "PATCH" and QUEUE_OPENING in request.body.get("body", ""):
            tick(scene.queue, CLOSE)

    labelled(bot, "nothing Another", "triage review")
    bot.github.before_request.append(tick_just_before_the_rewrite)
    assert "[x]" not in bot.keep_queue().body
    scene.event()
    assert scene.copy.state == "closed"


def test_a_sweep_makes_up_for_a_missed_event_but_not_for_a_tick_taken_back(bot, scene):
    tick(scene.queue, scene.add)
    ticked_once = scene.queue.body
    tick(scene.queue, CLOSE)
    scene.queue.edit(ticked_once, by="maintainer")
    assert not bot.sweep().failed
    assert (scene.label in scene.vague.labels, scene.copy.state) == (True, "open")


def test_a_stale_tick_overrules_nobody(scene):
    scene.vague.label(scene.label)
    scene.vague.unlabel(scene.label)
    scene.copy.close()
    scene.copy.reopen()
    scene.flagged.unlabel("triage review")
    scene.flagged.label("triage review")
    before = scene.states()
    for words in (scene.add, CLOSE, UNFLAG):
        tick(scene.queue, words)
    scene.event()
    assert scene.states() == before


@pytest.mark.parametrize(("by", "expected"), [("insider", "open"), ("maintainer", "closed"), ("passer-by", "closed")])
def test_a_close_yields_to_another_maintainer(scene, by, expected):
    tick(scene.queue, CLOSE, by="maintainer")
    scene.copy.comment("Let me look.", by=by)
    scene.event()
    assert scene.copy.state == expected


@TOKENS
def test_the_tokens_owner_can_take_a_tick_back(scene, token):
    page = scene.queue.body
    tick(scene.queue, CLOSE, by="operator")
    scene.queue.edit(page, by="operator")
    scene.event("operator")
    assert scene.copy.state == "open"


def test_a_tick_from_a_page_that_is_out_of_date_leaves_anothers_standing(scene):
    page = scene.queue.body
    tick(scene.queue, CLOSE)
    tick(scene.queue, scene.add, by="insider", body=page)
    scene.event()
    assert (scene.copy.state, scene.label in scene.vague.labels) == ("closed", True)


def test_a_tick_label_that_was_left_on_makes_no_later_work_a_persons(bot, scene):
    tick(scene.queue, scene.add)
    bot.github.faults.append(Fault(502, skip=2))
    assert bot.event(scene.queue, "edited", "maintainer").failed
    bot.github.clock.advance(hours=2)
    scene.vague.label("module: fft", by="github-actions[bot]")
    scene.event()
    assert "bot-triaged-tick" not in scene.vague.labels
    assert [name for name, each in digest_of(bot).labels.items() if each.missed] == [scene.label]


def test_a_queue_that_has_lost_its_hidden_line_is_not_triaged_but_written_again(bot, scene):
    scene.queue.edit(scene.queue.body.partition("-->")[2], by="maintainer")
    scene.event()
    assert (bot.keep_queue(), scene.queue.labels, QUEUE_OPENING in scene.queue.body) == (scene.queue, [], True)


def test_a_persons_issue_of_the_same_title_is_left_alone_and_a_reporter_cannot_hide_one(bot):
    bot.token = PERSONAL_TOKEN
    notes = bot.open("Triage queue", "My notes.", author="operator")
    hidden = labelled(bot, "nothing It stops", "triage review", body=f"{QUEUE_OPENING}x -->\n{CRASH}")
    assert (f"[#{hidden.number}]" in bot.keep_queue().body, notes.body) == (True, "My notes.")


def test_a_duplicate_of_a_deleted_issue_stays_open_and_the_run_says_why(scene):
    tick(scene.queue, CLOSE)
    scene.original.delete()
    (result,) = scene.event().results
    assert (scene.copy.state, "is no issue of" in result.verdict.plan.reasons[0].text) == ("open", True)


def test_a_closed_queue_takes_no_orders(scene):
    scene.queue.close()
    tick(scene.queue, CLOSE)
    scene.event()
    assert scene.copy.state == "open"


def test_ticks_are_undone_like_any_run_and_stay_undone(bot, scene):
    before = scene.states()
    for words in (scene.add, CLOSE, UNFLAG):
        tick(scene.queue, words)
    scene.event()
    assert [(each.error, each.left_alone) for each in bot.undo()] == [(None, [])] * 3
    scene.event()
    assert scene.states() == before


@TOKENS
def test_a_tick_is_learned_as_the_maintainers_decision_and_the_queue_is_not_learned(bot, scene, token, tmp_path):
    for words in (scene.add, CLOSE):
        tick(scene.queue, words)
    scene.event()
    with bot.connect() as repository:
        export_issues(repository, bot.config, tmp_path / "history.jsonl")
    history = {issue.number: issue for issue in read_history([tmp_path / "history.jsonl"])}
    learned = history[scene.vague.number]
    assert (learned.labels, learned.was_handled, scene.queue.number in history) == ((scene.label,), True, False)
    assert history[scene.copy.number].duplicate_of == scene.original.number
    assert "-tick" not in (tmp_path / "history.jsonl").read_text()
    assert digest_of(bot).labels[scene.label].missed == 1


def test_a_vulnerability_is_listed_but_not_pointed_out(bot):
    report = "A crafted checkpoint gives remote code execution in torch.load, which is a security vulnerability."
    labelled(bot, "nothing Loading", "triage review", body=report)
    assert "vulnerability" in digest_of(bot).needs_person[0].why
    entry = bot.keep_queue().body.partition("### Grave reports")[2].partition("---")[0]
    assert not re.search("vulnerab|secur|execution|Add ", entry) and UNFLAG in entry


def test_seeded_stories_of_ticks_stale_ticks_forgeries_and_failures(bot):
    """Whatever happens, each act follows a maintainer's tick on our own box, at most once, and none is lost."""
    for seed in range(8):
        for issue in bot.repository.issues.values():
            issue.delete()
        bot.github.clock.advance(hours=1)
        chance = random.Random(seed)
        bot.token = chance.choice([WORKFLOW_TOKEN, APP_TOKEN, PERSONAL_TOKEN])
        _play(bot, Scene(bot), chance)


def _play(bot, scene, chance):
    page, ordered, overruled = scene.queue.body, set(), set()
    issues = {scene.add: scene.vague, CLOSE: scene.copy, UNFLAG: scene.flagged}
    reversals = {
        scene.add: lambda: (scene.vague.label(scene.label), scene.vague.unlabel(scene.label)),
        CLOSE: lambda: (scene.copy.close(), scene.copy.reopen()),
        UNFLAG: lambda: (scene.flagged.label("triage review"), *_off_and_on(scene.flagged, "triage review")),
    }
    unticked = list(issues)

    def a_person_acts(_=None):
        words, roll = chance.choice(list(issues)), chance.random()
        if roll < 0.2:
            reversals[words]()
            overruled.add(words)
        elif roll < 0.35:
            scene.queue.edit(page.replace(scene.label, "high priority").replace("[ ]", "[x]"), by="renovate[bot]")
            scene.queue.edit(page, by="renovate[bot]")  # which also takes every tick back
            ordered.clear()
            unticked[:] = issues
        elif words in unticked:
            by = chance.choice(["maintainer", "insider", "passer-by"])
            unticked.remove(words)
            stale = "".join(_with_ticks(line, set(issues) - {words, *unticked}) for line in page.splitlines(True))
            tick(scene.queue, words, by=by, body=stale)
            if by != "passer-by":
                ordered.add(words)
                ever_ordered.add(words)

    ever_ordered = set()
    for _ in range(5):
        a_person_acts()
        bot.github.faults[:] = chance.choice(
            [[], [Fault(502, after_effect=chance.random() < 0.5, skip=chance.randrange(3))]]
        )
        moments = iter(chance.random() < 0.1 for _ in range(10_000))
        bot.github.after_request[:] = [lambda _, moments=moments: next(moments) and a_person_acts()]
        bot.event(scene.queue, "edited", "maintainer")
        bot.github.after_request.clear()
        bot.github.faults.clear()
        if chance.random() < 0.3:
            bot.keep_queue()
    scene.event()
    acts = {scene.add: ("labeled", scene.label), CLOSE: ("closed", None), UNFLAG: ("unlabeled", "triage review")}
    for words, issue in issues.items():
        done = [
            item for item in issue.timeline if (item.event, item.label) == acts[words] and item.actor != "maintainer"
        ]
        assert len(done) <= (words in ever_ordered), words
        assert done or words not in ordered - overruled, words
        assert not {"high priority", "bot-triaged-tick"} & set(issue.labels)


def _off_and_on(issue, label):
    return issue.unlabel(label), issue.label(label)


def _with_ticks(line, ticked):
    return line.replace("[ ]", "[x]", 1) if any(words in line for words in ticked) else line


@pytest.mark.parametrize("change", ["milestone", "pin", "new body", "new title", "reporter's comment"])
def test_a_close_yields_to_what_has_happened_since_the_queue_was_written(scene, change):
    {
        "milestone": lambda: setattr(scene.copy, "milestone", 3),
        "pin": lambda: setattr(scene.copy, "pinned", True),
        "new body": lambda: scene.copy.edit("I pasted the wrong text. It ends in a segmentation fault."),
        "new title": lambda: scene.copy.retitle("nothing It corrupts my files"),
        "reporter's comment": lambda: scene.copy.comment("It is not the same as the older one."),
    }[change]()
    tick(scene.queue, CLOSE)
    scene.event()
    assert scene.copy.state == "open"


def test_a_copy_of_a_duplicate_is_closed_against_the_final_original(bot):
    first, second = bot.open("nothing Ghost images in the editor", "Old glyphs stay on the screen."), bot.open(*COPY)
    first.label("triaged")
    second.close_as_duplicate(first)
    third = bot.open(*COPY, author="another")
    queue = bot.keep_queue()
    tick(queue, CLOSE)
    bot.event(queue, "edited", "maintainer")
    assert third.duplicate_of is first


def test_an_issue_that_is_filed_again_is_no_duplicate_of_the_one_that_its_reporter_withdrew(bot):
    bot.open(*COPY).close(by="reporter")
    bot.open(*COPY)
    assert CLOSE + "[#2]" not in bot.keep_queue().body


def test_another_workflows_issue_with_the_same_title_is_left_alone(bot):
    theirs = bot.open("Triage queue", "This week's rota.", author="github-actions[bot]")
    assert bot.keep_queue() is not theirs
    assert theirs.body == "This week's rota."


def test_a_queue_that_was_edited_too_often_to_be_read_says_so(scene):
    for count in range(100):
        scene.queue.edit(f"{scene.queue.body}{count}", by="maintainer")
    assert any("edited too often" in warning for warning in scene.event().warnings)


def test_a_security_label_keeps_the_reason_out_of_the_queue(bot):
    bot.repository.add_label("security")
    labelled(bot, "nothing A long header", "triage review", "security", body=CRASH)
    body = bot.keep_queue().body
    assert "[#1]" in body and "security" not in body and "Segmentation" not in body

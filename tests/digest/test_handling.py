import pytest

from tests.digest.support import configured, digest_of, labelled, triaged
from tests.fakes.github import APP_TOKEN, PERSONAL_TOKEN, WORKFLOW_TOKEN
from triage.apply.undo import undo
from triage.apply.writer import load_record

TOKENS = pytest.mark.parametrize("token", [WORKFLOW_TOKEN, APP_TOKEN, PERSONAL_TOKEN])
ACTS = {
    "a label removed": ("bug", lambda issue: issue.unlabel("module: nn"), "label_removed"),
    "taken from the general queue": ("bug", lambda issue: issue.label("oncall: jit"), "queue_changed"),
    "another queue": ("jit", lambda issue: issue.label("oncall: export"), "queue_changed"),
    "a close reopened": ("rounding", lambda issue: issue.reopen(), "close_reopened"),
    "marked wrong": ("bug", lambda issue: issue.label("bot-mislabeled"), "marked_wrong"),
    "removed by Copilot": ("bug", lambda issue: issue.unlabel("module: nn", by="Copilot"), None),
    "marked by another bot": ("bug", lambda issue: issue.label("bot-mislabeled", by="other[bot]"), None),
    "removed and put back": ("bug", lambda issue: (issue.unlabel("module: nn"), issue.label("module: nn")), None),
    "a queue chosen on request": ("crash", lambda issue: issue.label("oncall: jit"), None),
    "a sub-queue's alias": ("compile", lambda issue: issue.label("oncall: cpu inductor"), None),
    "a label added": ("bug", lambda issue: issue.label("module: cuda"), None),
    "a person's own close reopened": ("bug", lambda issue: (issue.close(), issue.reopen()), None),
    "a person's own label": ("bug", lambda issue: (issue.label("module: cuda"), issue.unlabel("module: cuda")), None),
}


@TOKENS
def test_only_overruling_the_bot_is_a_correction(bot, token):
    bot.token, expected = token, {}
    for name, (title, act, correction) in ACTS.items():
        act(triaged(bot, f"{title} ({name})"))
        expected |= {f"{title} ({name})": (correction,)} if correction else {}
    digest = digest_of(bot)
    assert {each.title: each.corrections for each in digest.mistakes} == expected
    assert (digest.handled, digest.corrected) == (len(ACTS), len(expected))


@TOKENS
def test_an_undo_is_no_correction(bot, token):
    bot.token = token
    for title in ("bug", "rounding"):
        triaged(bot, title)
        with bot.connect(token=PERSONAL_TOKEN) as repository:
            assert all(each.taken_back for each in undo(repository, load_record(bot.record_path), apply=True))
    bot.github.clock.advance(days=2)
    digest = digest_of(bot)
    assert (digest.handled, digest.corrected, digest.labels, digest.unhandled) == (0, 0, {}, ())


@TOKENS
def test_the_bots_own_removals_are_no_corrections(bot, token, tmp_path):
    rule = '[[rules]]\nwhen = { field = "Device", is = "GPU" }\nadd = "module: cuda"'
    bot.token, bot.config = token, configured(tmp_path, f'[waiting]\nlabel = "needs info"\n{rule}')
    bot.repository.add_label("needs info")
    asked, ruled = triaged(bot, "unclear"), triaged(bot, "bug", "### Device\n\nGPU")
    assert {"needs info", "module: cuda"} <= {*asked.labels, *ruled.labels}
    bot.reply(asked, "now: bug")
    ruled.edit("### Device\n\nCPU")
    bot.event(ruled, "edited")
    assert not {"needs info", "module: cuda"} & {*asked.labels, *ruled.labels}
    assert digest_of(bot).corrected == 0


def test_a_grave_issue_is_missed_unless_it_was_flagged_in_time_or_another_team_has_it(bot):
    for title in ("bug", "crash", "jit", "compile", "rounding"):
        triaged(bot, title).label("high priority")
    triaged(bot, "bug", labels=["high priority"])
    digest = digest_of(bot)
    assert {each.title for each in digest.mistakes if each.missed_grave} == {"bug", "compile", "rounding"}
    assert (digest.missed_grave.hits, digest.missed_grave.total, digest.corrected) == (3, 4, 0)


def test_figures_by_label_and_by_week_cover_only_the_period(bot):
    before = labelled(bot, "Before", "module: nn")
    bot.github.clock.advance(days=35)
    before.unlabel("module: nn")
    labelled(bot, "Wrong", "module: nn", "triage review").unlabel("module: nn")
    bot.github.clock.advance(days=14)
    labelled(bot, "Half right", "module: nn").label("module: cuda", "actionable")
    digest = digest_of(bot, days=21)
    assert {name: (each.added, each.removed, each.missed) for name, each in digest.labels.items()} == {
        "module: nn": (2, 1, 0),
        "module: cuda": (0, 0, 1),
    }
    assert digest.labels["module: nn"].removed_share.interval == pytest.approx((0.0945, 0.9055))
    assert [(week.handled, week.corrected) for week in digest.weeks] == [(0, 0), (1, 1), (0, 0), (1, 0)]


def test_the_time_to_the_first_label_is_a_median_and_a_ninth_decile(bot):
    issues = [bot.open("bug") for _ in range(10)]
    for issue in issues:
        bot.github.clock.advance(hours=1)
        issue.label("triaged", "bot-triaged", by="github-actions[bot]")
    delay = digest_of(bot).time_to_first_label
    assert (delay.median_seconds / 3600, delay.p90_seconds / 3600) == pytest.approx((5.5, 9), abs=0.05)


def test_what_another_repositorys_bot_did_before_a_transfer_does_not_count(bot):
    issue = bot.vision.open_issue("bug")
    issue.label("bot-triaged", "triaged", by="github-actions[bot]")
    issue.transfer(bot.repository)
    assert digest_of(bot).handled == 0

"""What an entry of the digest and the queue holds, and which issues get one."""

import shlex
from datetime import timedelta

import pytest

from tests.classify.llm.support import other_repository
from tests.digest.support import CRASH, digest_of, labelled, needs
from tests.fakes.github import Fault
from triage.digest import build_digest
from triage.issue import Issue
from triage.learn import train
from triage.report.digest import digest_document
from triage.report.render import as_text
from triage.support.errors import ConfigError

VAGUE = "Slow on long inputs", "The kernel needs a minute for a tensor of one million elements."


def test_an_entry_has_its_labels_its_suggestions_and_a_command_that_accepts_them(bot):
    labelled(bot, VAGUE[0], "triage review", body=VAGUE[1])
    (found,) = digest_of(bot).needs_person
    options = [word for name in found.suggest_labels for word in ("--add-label", name)]
    assert found.labels == ("triage review", "bot-triaged") and options
    repository = "github.invalid/pytorch/pytorch"  # `gh` needs the host of any server but github.com
    assert shlex.split(found.accept) == ["gh", "issue", "edit", "1", "--repo", repository, *options]
    assert not found.grave


def test_an_unflagged_issue_with_only_suggestions_is_listed_until_a_maintainer_labels_it(bot):
    issue = labelled(bot, VAGUE[0], body=VAGUE[1])
    assert needs(digest_of(bot)) == {1: ["labels"]}
    issue.label("module: cuda")
    assert needs(digest_of(bot)) == {}


def test_a_dismissed_suggestion_is_not_offered_again(bot):
    bot.repository.takes_suggestions = True
    issue = labelled(bot, VAGUE[0], "triage review", body=VAGUE[1])
    first, *others = digest_of(bot).needs_person[0].suggest_labels
    issue.suggest(first).state = "dismissed"
    assert list(digest_of(bot).needs_person[0].suggest_labels) == others


def test_an_issue_that_maintainers_keep_pointing_to_is_listed_unless_it_has_gone(bot):
    often, _, gone = (bot.open(f"Known fault {number}") for number in range(3))
    for numbers in ("#1 and #3", "#1, #2 and #3"):
        labelled(bot, "Crash", "module: nn", body=CRASH).comment(f"See {numbers}.", by="maintainer")
    gone.delete()
    assert [(each.title, each.reports) for each in digest_of(bot).repeats] == [(often.title, (4, 5))]


def test_a_label_that_people_use_and_the_configuration_lacks_is_named(bot):
    bot.repository.add_label("wish")
    labelled(bot, "Crash", "module: nn").label("wish", "module: cuda")
    assert digest_of(bot).unknown_labels == ("wish",)


def test_shares_count_the_issues_that_maintainers_have_handled(bot):
    bot.open("Before the bot came").label("module: fft")
    bot.github.clock.advance(hours=1)
    corrected, closed, only_answered = (labelled(bot, "Crash", "module: nn", "triaged") for _ in range(3))
    only_flagged, passed_over = labelled(bot, "Crash", "triage review"), bot.open("Crash", labels=["module: fft"])
    bot.github.clock.advance(hours=1)
    corrected.unlabel("module: nn")
    closed.close()
    only_answered.comment("Thanks.", by="maintainer")
    for issue in (only_flagged, passed_over):
        issue.label("module: cuda")
    digest = digest_of(bot)
    shares = digest.corrected_share, digest.left_on, digest.found
    assert [share.count_text for share in shares] == ["1 of 2", "1 of 2", "1 of 3"]
    assert {name: each.missed for name, each in digest.labels.items() if each.missed} == {"module: cuda": 2}
    assert "Labels left on: 1 of 2." in "\n".join(as_text(digest_document(digest)))


@pytest.mark.parametrize(("wishes", "replaced"), [(4, []), (8, ["bug"])])
def test_a_type_is_offered_in_place_of_another_only_when_more_likely_than_not(bot, tmp_path, wishes, replaced):
    playbook = '[labels]\ntypes = ["feature", "bug"]\n[certainty]\ntarget_precision = 0.99\n'  # so it only suggests
    bot.config = other_repository(tmp_path, ["bug", "feature"], playbook)
    past = [Issue(n, "The flag is ignored", labels=("feature",) * (n % 10 < wishes), closed=True) for n in range(300)]
    train(past, bot.config, index=False).save(tmp_path / "model.npz")
    bot.repository.add_label("bug")
    labelled(bot, "The flag is ignored", "bug", "triage review")
    (found,) = digest_of(bot).needs_person
    assert found.accept.split(" --remove-label ")[1:] == replaced


def test_an_outsider_is_listed_after_two_days_without_a_maintainer_and_a_question_until_it_has_a_reply(bot, tmp_path):
    bot.config = other_repository(tmp_path, ["question", "bug"], '[labels]\nkinds = { question = ["question"] }')
    for name in ("question", "bug"):
        bot.repository.add_label(name)
    waiting, seen, asking, answered = (bot.open("Something") for _ in range(4))
    bot.open("Something", author="maintainer")
    bot.open("Something", author="dependabot[bot]")
    waiting.comment("Any news?")
    seen.label("bug")
    asking.label("question")
    answered.label("question")
    answered.comment("Like so.", by="maintainer")
    assert "no_reply" not in str(needs(digest_of(bot)))
    bot.github.clock.advance(days=2)
    listed = [each.number for each in digest_of(bot).needs_person if each.section == "no_reply"]
    assert listed == [asking.number, waiting.number]


def test_no_days_takes_the_whole_backlog_with_the_grave_reports_that_no_sweep_has_reached(bot):
    old = bot.open("It crashes", CRASH, age=timedelta(days=900))
    bot.open("It crashes", CRASH, age=timedelta(days=900)).close()
    assert needs(digest_of(bot)) == {}
    (found,) = digest_of(bot, days=0).needs_person
    assert (found.number, found.section, "reports a crash" in found.why) == (old.number, "grave", True)
    assert "module: crash" in found.suggest_labels


def test_a_repository_without_the_configurations_labels_is_refused(bot):
    bot.github.add_repository("acme/other", ["bug"]).open_issue("torch.compile is slow")
    with bot.connect("acme/other") as repository, pytest.raises(ConfigError, match="do not fit"):
        build_digest(repository, bot.config)


def test_a_failed_look_up_of_the_issues_that_are_pointed_to_is_a_warning(bot):
    bot.open("Known fault").close(by="maintainer")
    for _ in range(2):
        labelled(bot, "Crash", "triaged", body=CRASH).comment("See #1.", by="maintainer")
    assert [each.number for each in digest_of(bot).repeats] == [1]
    bot.github.faults.append(Fault(502, matches=lambda request: "n0: issue" in str(request.body), times=99))
    digest = digest_of(bot)
    assert digest.repeats == ()
    assert any("could not be looked up" in warning for warning in digest.warnings)

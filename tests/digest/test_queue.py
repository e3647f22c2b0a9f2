"""The digest as a queue to work: suggestions, related issues, repeats and labels that nothing knows."""

import shlex

from tests.digest.support import CRASH, digest_of, labelled, needs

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


def test_the_rate_of_corrections_counts_only_real_labels_that_a_maintainer_has_seen(bot):
    corrected, agreed, _ = (labelled(bot, "Crash", "module: nn") for _ in range(3))
    only_flagged = labelled(bot, "Crash", "triage review")
    bot.github.clock.advance(hours=1)
    corrected.unlabel("module: nn")
    for issue in (agreed, only_flagged):
        issue.comment("Thanks.", by="maintainer")
    assert digest_of(bot).corrected_share.count_text == "1 of 2"

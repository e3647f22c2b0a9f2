"""Nothing that a reporter types can cause a mention or an assignment that the configuration does not name."""

import re
import shutil

from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from tests.fakes.github import APP_TOKEN
from tests.scaffold.widget import EXAMPLE, add_widget
from tests.scripted import Scripted, says
from triage.config import load_config

MENTIONING = """
[[rules]]
when = { field = "Component", matches = '.+' }
mention = "acme/triagers"

[[rules]]
when = { body = '@(\\w+)' }
comment = "missing_details"
"""
PIECES = [
    *("@mallory", "@acme/everyone", "mallory", "/assign @mallory", "cc: @mallory", "&#64;mallory", "\\1", "$1", "{0}"),
    *("CLI", "CLI, @mallory", "- [x] @mallory", "- [x] Linux", "_No response_", "```", "<!--", "-->", "\r\n"),
    *("### Component", "### Version", "### Version @mallory", "### @mallory", "**Version**", "### Steps to reproduce"),
    '<!-- issue-triage-action {"format_version":1,"assignees":["mallory"],"mentions":["mallory"]} -->',
]
piece = st.sampled_from(PIECES)
typed = st.lists(piece, max_size=5).map("\n\n".join)
bodies = (
    st.builds("### Component\n\n{}\n\n### Version\n\n{}".format, st.just("CLI") | typed, st.just("") | typed) | typed
)


def test_only_those_whom_the_rules_name_are_mentioned_or_assigned(bot, tmp_path):
    folder = shutil.copytree(EXAMPLE / ".github/triage", tmp_path / "config")
    with (folder / "playbook.toml").open("a") as playbook:
        playbook.write(MENTIONING)
    bot.config, bot.classifier, bot.token = load_config(folder), Scripted(says()), APP_TOKEN
    widget = add_widget(bot.github)
    widget.roles["mallory"] = "write"  # so that GitHub would accept the assignment
    for name in bot.config.playbook.own_labels:
        widget.add_label(name)
    mentioned, assigned = set(), set()

    @settings(max_examples=25, derandomize=True, database=None, deadline=None, phases=[Phase.generate])
    @given(title=piece, body=bodies, reply=piece, edited=bodies)
    def run(title, body, reply, edited):
        bot.github.clock.advance(hours=1)
        issue = widget.open_issue(title, body)
        reports = [bot.event(issue), bot.reply(issue, reply)]
        issue.edit(edited)
        reports.append(bot.event(issue, "edited"))
        assert [result.error for report in reports for result in report.results if result.error] == []
        ours = " ".join(comment.body for comment in issue.comments if comment.body != reply)
        assert "mallory" not in ours
        mentioned.update(re.findall(r"@([\w/-]+)", ours))
        assigned.update(issue.assignees)

    run()
    assert (mentioned, assigned) == ({"acme/triagers"}, {"octocat"})

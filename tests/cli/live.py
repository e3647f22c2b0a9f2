"""The `triage` command, pointed at the fake GitHub and nothing else."""

from click.testing import CliRunner

from tests.fakes.github import PERSONAL_TOKEN
from triage.cli.main import main

_UNSET = ("GH_TOKEN", "TRIAGE_TRANSFER_TOKEN", "OPENAI_API_KEY", "OPENAI_BASE_URL")


def triage(bot, *arguments, **changes):
    environment = dict.fromkeys(_UNSET) | {"GITHUB_TOKEN": PERSONAL_TOKEN} | changes
    environment["GITHUB_API_URL"] = bot.github.url
    return CliRunner().invoke(main, list(map(str, arguments)), env=environment, catch_exceptions=False)

"""Takes a digest of the fake GitHub, and sets up what it should find."""

from tests.fakes.github import READ_ONLY_TOKEN
from triage.config import load_config
from triage.digest import build_digest

CRASH = "Segmentation fault:\n\n```python\nimport torch\ntorch.nn.Conv2d(1, 1, 1)(torch.ones(1, 1, 1))\n```"


def configured(folder, settings):
    """The bundled configuration, with these settings on top."""
    (folder / "playbook.toml").write_text(f'extends = "pytorch"\n{settings}\n')
    return load_config(folder)


def digest_of(bot, days=30):
    writes = len(bot.github.writes)
    with bot.connect(token=READ_ONLY_TOKEN) as repository:
        digest = build_digest(repository, bot.config, days)
    assert len(bot.github.writes) == writes
    return digest


def triaged(bot, title, body="A body", **options):
    """An issue that the real bot has handled, as the scripted classifier reads its title."""
    issue = bot.open(title, body, **options)
    assert not bot.event(issue).failed
    return issue


def labelled(bot, title, *labels, body="A body"):
    """An issue with the trace that a pass leaves, without the cost of running one."""
    issue = bot.open(title, body)
    issue.label(*labels, "bot-triaged", by="github-actions[bot]")
    return issue


def needs(digest):
    return {each.number: [str(need) for need in each.needs] for each in digest.needs_person}

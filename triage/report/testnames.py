"""Describes a decoded test to a maintainer in a few plain lines (T2 and T3)."""

from triage.report.escape import plain
from triage.testnames import DecodedTest


def headed_rows(test: DecodedTest) -> list[tuple[str, str]]:
    """List what is known about a test as (heading, escaped text). Each mistake and command has a row of its own."""

    def noting_guess(field: str, text: str | None) -> str | None:
        return f"{text} (a guess)" if text and field in test.guessed else text

    template = ".".join(filter(None, (test.template_class, test.template)))
    operator = f"{test.operator}, variant {test.variant}" if test.variant else test.operator
    possible_operator = test.possible_operator and f"perhaps {test.possible_operator}; only the source can tell"
    source = f"{test.file}:{test.line}" if test.line else test.file
    rows = [
        (
            "Template",
            f"{template} (one of several)" if "template_class" in test.guessed else noting_guess("template", template),
        ),
        ("Source", noting_guess("file", f"{source}, in {test.defined_in}" if test.defined_in else source)),
        ("Device", noting_guess("device", test.device)),
        ("Dtypes", ", ".join(test.dtypes)),
        ("Operator", noting_guess("operator", operator) or possible_operator),
        ("Module", noting_guess("module", test.module)),
        ("Optimizer", noting_guess("optimizer", test.optimizer)),
        ("Parameters", noting_guess("parameters", ", ".join(test.parameters))),
        ("Wrappers", noting_guess("wrappers", ", ".join(test.wrappers))),
        ("Only on", ", ".join(test.confined_to)),
        ("Owners", ", ".join(test.owners)),
        ("Job", test.job),
        ("Shard", test.shard),
        ("Platforms", ", ".join(test.platforms)),
        *(("Mistake", mistake) for mistake in test.mistakes),
        *(("Rerun", command) for command in test.commands),
    ]
    return [(heading, plain(text)) for heading, text in rows if text]


def describe_test(test: DecodedTest) -> list[str]:
    """Return lines that are safe in a log or a terminal. For Markdown, pass each through `escape.markdown`."""
    return [plain(f"Test: {test.name}"), *(f"{heading}: {text}" for heading, text in headed_rows(test))]

"""A decoded test in a few plain lines (playbook rules T2 and T3)."""

from triage.report.escape import plain
from triage.testnames import DecodedTest


def facts(test: DecodedTest) -> list[tuple[str, str]]:
    """Headings with their escaped text, in reading order. A heading repeats for each mistake and command."""

    def marked(field: str, text: str | None) -> str | None:
        return f"{text} (a guess)" if text and field in test.guessed else text

    template = ".".join(filter(None, (test.template_class, test.template)))
    operator = f"{test.operator}, variant {test.variant}" if test.variant else test.operator
    doubt = test.possible_operator and f"perhaps {test.possible_operator}; only the source can tell"
    source = f"{test.file}:{test.line}" if test.line else test.file
    rows = [
        (
            "Template",
            f"{template} (one of several)" if "template_class" in test.guessed else marked("template", template),
        ),
        ("Source", marked("file", f"{source}, in {test.defined_in}" if test.defined_in else source)),
        ("Device", marked("device", test.device)),
        ("Dtypes", ", ".join(test.dtypes)),
        ("Operator", marked("operator", operator) or doubt),
        ("Module", marked("module", test.module)),
        ("Optimizer", marked("optimizer", test.optimizer)),
        ("Parameters", marked("parameters", ", ".join(test.parameters))),
        ("Wrappers", marked("wrappers", ", ".join(test.wrappers))),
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
    """Lines that are safe in a log or terminal. In Markdown, pass each through `escape.markdown`."""
    return [plain(f"Test: {test.name}"), *(f"{heading}: {text}" for heading, text in facts(test))]

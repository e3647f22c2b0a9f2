"""A plan and a decoded test in words, for the terminal and the job summary alike."""

from triage.plan import Plan
from triage.report.escape import plain
from triage.testnames import DecodedTest

MAY_BE_GRAVE = "It may be grave."  # all that is said of a vulnerability wherever anyone can read it


def other_actions(plan: Plan) -> list[str]:
    """What the plan does besides labelling."""
    actions = [f"comment {template}" for template in plan.templates]
    if plan.mentions:
        actions.append(f"mention {', '.join(plan.mentions)}")
    if plan.new_body is not None:
        actions.append("remove download links")
    if plan.reopen:
        actions.append("reopen")
    if plan.assignees:
        actions.append(f"assign {', '.join(plan.assignees)}")
    if plan.issue_type:
        actions.append(f"set the type {plan.issue_type}")
    actions += [f"{kind} {value}".strip() for kind, value in plan.other_writes.items()]
    actions += [f"take off {label}" for label in plan.remove_labels]
    if plan.close:
        actions.append(f"close as {plan.close_reason}" + f" of #{plan.original}" * (plan.close_reason == "duplicate"))
    if plan.transfer_to:
        actions.append(f"transfer to {plan.transfer_to}")
    return actions


def standing(*, closed: bool | None, times_cited: int, is_likely_duplicate: bool) -> str:
    """What a maintainer wants to know of a related issue, such as "open, cited 3 times"."""
    state = {None: "", False: "open", True: "closed"}[closed]
    cited = {0: "", 1: "cited once"}.get(times_cited, f"cited {times_cited:,} times")
    return ", ".join(filter(None, [state, cited, "likely duplicate" * is_likely_duplicate]))


def plan_in_words(plan: Plan) -> str:
    """What the plan does or, when that is nothing, why."""
    done = " · ".join([*plan.add_labels, *other_actions(plan)]) or " ".join(reason.text for reason in plan.reasons)
    return f"{done} (suggested: {', '.join(plan.suggest_labels)})" if plan.suggest_labels else done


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

"""A plan in words, for the terminal and the job summary alike."""

from triage.plan import Plan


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


def related_in_words(plan: Plan) -> str:
    return ", ".join(f"#{number}{' (likely duplicate)' * (number in plan.duplicates)}" for number in plan.related)


def plan_in_words(plan: Plan) -> str:
    """What the plan does or, when that is nothing, why."""
    done = " · ".join([*plan.add_labels, *other_actions(plan)]) or " ".join(reason.text for reason in plan.reasons)
    return f"{done} (suggested: {', '.join(plan.suggest_labels)})" if plan.suggest_labels else done

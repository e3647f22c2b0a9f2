"""Puts line breaks back into a body that an export or a mail gateway has joined into one line."""

import re

_SHORTEST_JOINED_BODY = 200  # a shorter line may well have been typed as one line
_LOST_BREAK = re.compile(
    r" (?=#{2,4} |```|~~~ |Traceback \(most|File \"|cc @|[-*] \[[ xX]\] |_No response_"
    r"|(?:[a-z_.]{1,60}\.)?[A-Z]\w{0,60}(?:Error|Exception): )"
)
_HEADING = re.compile(
    r"^(#{2,4} (?:\S{1,2} )?(?:Describe the bug|The feature, motivation and pitch|The doc issue|Versions|Alternatives"
    r"|Additional context|Error logs|Minified repro|[A-Z][\w ,'-]{1,80}\?"
    r"|[A-Z][\w-]{1,30}(?: [a-z][\w-]{0,30}){0,3}(?= [A-Z`]))) ",
    re.M,
)
_FENCE = re.compile(r"^((?:`{3,}|~~~)(?:python3?|py|bash|shell|sh|cpp|console|text)?) ", re.M)
_TASK = re.compile(r"^([-*] \[[ xX]\] .{1,120}?(?:[.?!](?= [A-Z])|(?<=.{120})(?= ))) ", re.M)


def restore_line_breaks(body: str) -> str:
    """Break a long one-line body before its headings, fences, tracebacks and task boxes."""
    if len(body) < _SHORTEST_JOINED_BODY or "\n" in body.strip():
        return body
    body = _FENCE.sub("\\1\n", _LOST_BREAK.sub("\n", body.strip()))
    return _TASK.sub("\\1\n\n", _HEADING.sub("\\1\n", body))

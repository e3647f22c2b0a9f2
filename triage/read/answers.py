"""Applies the reporter's yes or no to the question that it answers (A9).

"Regression: no" asserts nothing, while "Is this a regression?" followed by "Yes" asserts a regression.
"""

import re
from collections.abc import Iterator, Sequence

_NO = (
    r"(?:no(?:pe|ne|thing| idea| clue)?|n/?a|(?-i:false)|never|unknown|unsure"
    r"|not (?:sure|really|yet|known|applicable|tested|tried)"
    r"|not (?:that|as far as) i(?:'m| am)? \w+(?: of)?|(?:i )?(?:do not|don'?t) (?:know|think so)|❌|✗)"
    r"(?: (?:known|found|yet|so far|at all|available|that i \w+(?: of)?|i know of))*"
)
_YES = r"(?:yes|yep|yeah|✅|✔️?|✓)"
_ANSWER = rf"[\s*_`]{{0,6}}(?:(?P<no>{_NO})|{_YES})[*_`]{{0,3}}(?:\s{{0,3}}$|[.,;!]+(?:\s+|$)| [-–—] | (?=\())"
_ANSWER_LABEL = r"[\s*_]{0,6}(?:a|ans|answer)\d{0,2}[*_]{0,2}:"  # as in "Q: Any crash?" followed by "A: No."
_BARE_ANSWER = re.compile(rf"(?:{_ANSWER_LABEL})?{_ANSWER}", re.I)
_SEPARATOR_AND_ANSWER = re.compile(rf"(?=[?:]| [-–—])(?:\?[*_]{{0,2}}:?|(?<!:):| [-–—](?= )| ->){_ANSWER}", re.I)
_SEPARATORS = frozenset("?:-–—")
_SENTENCE_END = re.compile(r"[.!?;] ")
_BOLD_QUESTION = re.compile(r"\*\*[^*]{2,120}\?\*\*:? +(?=\S)")
# In "Output: None" and "x.grad: None" the word is what the program gave, and no denial.
_NAMES_A_VALUE = re.compile(
    r"\b(?:result|output|actual|expected|got|get|return|print|value|grad)\w*\W*$|\w[._]\w+\W*$", re.I
)
# "Does it work on the GPU? No" reports a failure, where "Did it work before? No" reports nothing.
_ASKS_WHETHER_IT_WORKS = re.compile(r"\b(?:works?|correct|match(?:es)?)\b(?!.around)", re.I)
_ASKS_ABOUT_THE_PAST = re.compile(r"\b(?:did|used|ever|before|earlier|previous\w*|older|last)\b", re.I)
_LONGEST_QUESTION = 160  # characters; a no after a longer text is not taken to answer all of it


def read_answer(line: str) -> tuple[bool, str] | None:
    """Read the yes or no that opens a line. Returns whether it is a yes and the rest of the line, or None."""
    answer = _BARE_ANSWER.match(line)
    return (answer["no"] is None, line[answer.end() :]) if answer else None


def asks(line: str) -> bool:
    """Whether the line is a short question or a label, which the next line may answer."""
    is_label = line.rstrip("*_ ").endswith(("?", ":")) and len(line) <= _LONGEST_QUESTION
    return is_label and not asks_for_an_outcome(line)


def asks_for_an_outcome(label: str) -> bool:
    """Whether even a no or a none after this label tells how the program behaved."""
    if _ASKS_WHETHER_IT_WORKS.search(label):
        return _ASKS_ABOUT_THE_PAST.search(label) is None
    return "?" not in label and _NAMES_A_VALUE.search(label[-40:]) is not None


def affirmed(question: str) -> str:
    """Turn a question that was answered with a yes into a statement."""
    return f"{question.strip('*_?: ')}: yes."


def without_denials(line: str) -> str:
    """Remove each question or label that the line itself answers with a no, and turn a yes into a statement."""
    if _SEPARATORS.isdisjoint(line):
        return line.rstrip()
    pieces, position = [], 0
    for answer in _SEPARATOR_AND_ANSWER.finditer(line):
        before = line[position : answer.start()]
        question = _SENTENCE_END.split(before)[-1]
        if len(question) > _LONGEST_QUESTION or asks_for_an_outcome(question + answer[0][0]):
            pieces.append(before + answer[0])
        else:
            pieces.append(before.removesuffix(question) + ("" if answer["no"] else f"{affirmed(question)} "))
        position = answer.end()
    line = "".join([*pieces, line[position:]]).rstrip()
    return line[form_question.end() :] if (form_question := _BOLD_QUESTION.match(line)) else line


def table_lines(head: Sequence[str], rows: Sequence[Sequence[str]]) -> Iterator[str]:
    """A table as lines of text, in which each yes or no stands after the row and column that it answers."""
    with_answers = [any(map(read_answer, row)) for row in rows]
    if not (rows and all(with_answers)):
        yield (": " if any(map(read_answer, head)) else " | ").join(head)
    for row, has_answer in zip(rows, with_answers, strict=True):
        if not has_answer:
            yield " | ".join(row)
        elif read_answer(row[0]) or (len(row) > 2 and not read_answer(row[1])):
            yield from (f"{name}: {cell}" for name, cell in zip(head, row, strict=True))
        else:
            yield from (f"{row[0]} {name}: {cell}" for name, cell in zip(head[1:], row[1:], strict=True) if cell)

"""Checks that a model's quotation is the reporter's own words, and says something."""

import re
import unicodedata
from dataclasses import replace

from triage.config.playbook import Project
from triage.read.facts import Facts
from triage.read.inline import IMAGE, LINK

_WORD = re.compile(r"[^\W_]+")
_LEAST_WORDS = 3  # different words in a quotation that means something
_LEAST_LETTERS = 12  # letters in those words together
_LEAST_UNSPACED = 6  # characters, in a script that is written without spaces


class Quotes:
    """Letter case, punctuation and markup may differ; the words and their order may not.

    A form's headings and unticked boxes and the environment dump are in every issue, so they prove nothing. Others'
    comments do not count either, or a stranger could supply the words that close someone else's report.
    """

    def __init__(self, facts: Facts) -> None:
        issue = facts.issue
        own = tuple(comment for comment in issue.comments if comment.author == issue.author)
        parts = Facts(replace(issue, comments=own), facts.playbook).parts
        self._said = [_words(parts.title), _words(parts.prose)]
        self._shown = [*self._said, _words(parts.code), _words(parts.output)]
        self.text = " ".join(self._shown)

    def occurs(self, quote: str) -> bool:
        return _is_in(quote, self._shown)

    def supports(self, quote: str) -> bool:
        """Whether the quotation occurs, and is long enough to mean something or is all that there is to quote."""
        is_all_there_is = _words(quote) in self._shown and not any(map(_is_substantial, self._shown))
        return (is_all_there_is or _is_substantial(quote)) and _is_in(quote, self._shown)

    def was_said(self, quote: str) -> bool:
        """Whether it is long enough, and in the title or the prose: a line of code or of a log asks for nothing."""
        return _is_substantial(quote) and _is_in(quote, self._said)


def names_repository(text: str, repository: str, project: Project) -> bool:
    """Whether the text holds the repository's name, alone or joined to the name of one of the project's packages."""
    prefixes = "|".join(map(re.escape, project.packages))
    name = _words(repository.partition("/")[2])
    return re.search(rf"\b({prefixes})?{re.escape(name)}\b", _words(text)) is not None


def _words(text: str) -> str:
    text = text.replace(LINK, " ").replace(IMAGE, " ")  # the prompt's placeholders are not the reporter's words
    return " ".join(_WORD.findall(unicodedata.normalize("NFKC", text).casefold()))


def _is_in(quote: str, texts: list[str]) -> bool:
    words = _words(quote)
    return bool(words) and any(words in text for text in texts)


def _is_substantial(quote: str) -> bool:
    words = _words(quote).split()
    unspaced = sum(unicodedata.east_asian_width(letter) == "W" for word in words for letter in word)
    return unspaced >= _LEAST_UNSPACED or (len(set(words)) >= _LEAST_WORDS and sum(map(len, words)) >= _LEAST_LETTERS)

"""Collects warnings, so that one which applies to many issues is shown once."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

Warn = Callable[[str], None]


@dataclass
class WarnOnce:
    """Call it with a message. Each new one is kept in `messages` and passed on to `show`."""

    show: Warn | None = None
    messages: list[str] = field(default_factory=list)

    def __call__(self, message: str) -> None:
        if message not in self.messages:
            self.messages.append(message)
            if self.show:
                self.show(message)

    def __iter__(self) -> Iterator[str]:
        return iter(self.messages)

"""What a check is, how checks form a level, and how a check ends."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from coursetools.grade.trial import Trial  # noqa: F401

Function = Callable[["Trial"], object]

LONG_TIMEOUT = 60  # The value of {timeout} for checks that must not reach it.
SHORT_TIMEOUT = 1


class Failure(Exception):
    """The server broke a rule. With no `expected`, the report shows the rule itself."""

    def __init__(self, came: str, expected: str = "") -> None:
        super().__init__(f"expected {expected}; came {came}" if expected else came)
        self.came, self.expected = came, expected


class Silence(Failure):
    """The server had time to act, and did not."""


class NotTried(Exception):
    """The check can say nothing about this server, or on this machine."""


@dataclass(frozen=True)
class Check:
    name: str
    rule: str
    cause: str  # The likely cause of a failure.
    chapter: str  # A page of docs/, without ".md".
    needs: tuple[str, ...]  # Placeholders.
    function: Function

    @property
    def timeout(self) -> int:
        return SHORT_TIMEOUT if "timeout" in self.needs else LONG_TIMEOUT


@dataclass
class Level:
    number: int
    title: str
    page: str  # Its page in docs/levels/, without the number and ".md".
    chapter: str
    needs: tuple[str, ...] = ("root",)
    together: bool = False  # Its checks mostly wait, so they run at the same time.
    checks: list[Check] = field(default_factory=list)

    @property
    def path(self) -> str:
        return f"docs/levels/{self.number}-{self.page}.md"

    def check(self, rule: str, cause: str, chapter: str = "",
              needs: tuple[str, ...] | None = None) -> Callable[[Function], Function]:
        """Adds the decorated function as a check, under the function's name."""
        def add(function: Function) -> Function:
            self.checks.append(Check(
                function.__name__.replace("_", "-"), rule, cause, chapter or self.chapter,
                self.needs if needs is None else needs, function))
            return function
        return add

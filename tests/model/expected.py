"""The right answers for one dump: an entry of expected.json.

file        the dump, relative to expected.json
group       "assert", "access", "other" or "damaged"
exit        the allowed exit statuses; the next four keys apply when there is a finding
require     {dotted path in findings[0]: value}: what can be derived from this very dump
if_given    the same, for true facts that may be null or absent but must not be wrong.
            Where the value itself is null, there is nothing to report
hints       ids that must appear
may_hint    ids that may; any other is wrong
about       one sentence

A value {"any": [...]} lists several right answers. Addresses are lower-case hex without padding.
Tensor values, assert.bound and access.offset are decimal strings. Other numbers are JSON numbers.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field


def any_of(values: Iterable[object]) -> object:
    distinct = list({repr(value): value for value in values}.values())
    return distinct[0] if len(distinct) == 1 else {"any": distinct}


def decimal(*numbers: int | float) -> object:
    """Any of the numbers as text. A whole float may be written with or without its ".0"."""
    return any_of(
        text for number in numbers for text in (repr(number).removesuffix(".0"), repr(number))
    )


@dataclass
class Expected:
    group: str
    about: str
    require: dict[str, object] = field(default_factory=dict)
    if_given: dict[str, object] = field(default_factory=dict)
    hints: set[str] = field(default_factory=set)
    tolerated_hints: set[str] = field(default_factory=set)  # neither demanded nor wrong
    exit: tuple[int, ...] = (1,)

    def add(self, facts: dict[str, object], derivable: bool = True) -> None:
        (self.require if derivable else self.if_given).update(facts)

    def waive(self, path: str) -> None:
        if path in self.require:
            self.if_given[path] = self.require.pop(path)

    def add_hints(self, hints: Iterable[str], derivable: bool = True) -> None:
        (self.hints if derivable else self.tolerated_hints).update(hints)

    def as_json(self, file: str) -> dict[str, object]:
        return {
            "file": file,
            "group": self.group,
            "require": self.require,
            "if_given": self.if_given,
            "hints": sorted(self.hints),
            "may_hint": sorted(self.tolerated_hints),
            "exit": self.exit,
            "about": f"{self.about}.",
        }

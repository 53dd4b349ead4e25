"""The `check` of the homework in examples/."""

from collections.abc import MutableMapping
from dataclasses import dataclass
from typing import Any

from headscope.homework.answers import WrongError, fail
from headscope.homework.exercises import EXERCISES
from headscope.homework.real import GPT, STAND_INS
from headscope.viz.text import read_table

__all__ = ["EXERCISES", "GPT", "Checker", "Verdict", "checker"]


@dataclass(frozen=True)
class Verdict:
    passed: bool
    message: str

    def __repr__(self) -> str:
        return f"{'✓' if self.passed else '✗'} {self.message}"


class Checker:
    """`answers` is a notebook's `globals()`. A wrong one raises nothing, so Run All goes on."""

    def __init__(self, answers: MutableMapping[str, Any], language: str = "en") -> None:
        self._answers, self._texts = answers, read_table(f"homework.{language}.toml")
        self._passed: dict[str, object] = {}  # each answer as it was when its check passed

    def __call__(self, exercise: int) -> Verdict:
        judge, *names = EXERCISES[exercise]
        given = {name: self._own(name) for name in names}
        for name in names:
            self._passed.pop(name, None)
        try:
            if any(each is None or each is ... for each in given.values()):
                fail("unanswered")
            judge(*given.values())
        except WrongError as wrong:
            key, values = wrong.args
            return self._verdict(False, exercise, key, **values)
        self._passed |= given
        return self._verdict(True, exercise, f"passed_{exercise}")

    def stand_in(self, *names: str) -> None:
        """Replaces each function that has not passed, so that one slip costs one exercise."""
        for name in names:
            own = self._own(name)
            is_reused = not (callable(own) or own is None or own is ...)  # as a variable's name
            if is_reused or (own is not None and own is self._passed.get(name)):
                continue
            self._answers[name] = _StandIn(name, own)
            print(self._texts["stand_in"].format(name=name))

    def _own(self, name: str) -> object:
        answer = self._answers.get(name)
        return answer.own if isinstance(answer, _StandIn) else answer

    def _verdict(self, passed: bool, exercise: int, key: str, **values: object) -> Verdict:
        message = self._texts[key].format(names=", ".join(EXERCISES[exercise][1:]), **values)
        return Verdict(passed, f"{self._texts['exercise'].format(number=exercise)} {message}")


@dataclass(frozen=True)
class _StandIn:
    name: str
    own: object  # the student's, which is still the one that is checked

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        return STAND_INS[self.name](*arguments, **named)


def checker(answers: MutableMapping[str, Any], language: str = "en") -> Checker:
    return Checker(answers, language)

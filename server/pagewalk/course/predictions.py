"""The kernel's answers to a lesson's predictions."""

from typing import NamedTuple

from pydantic import BaseModel

from pagewalk.course.bench import Boot, LessonError, run_own_steps
from pagewalk.course.formula import Scene
from pagewalk.course.model import Lesson, Prediction
from pagewalk.course.observation import observe
from pagewalk.errors import InputError
from pagewalk.machine.machine import Machine
from pagewalk.scenario import Scenario
from pagewalk.scenario.counters import signed, spell
from pagewalk.wire.schema import WORD_MASK


class Resolution(BaseModel):
    """A student's prediction beside what the kernel did."""

    given: str
    actual: str
    given_choice: int | None
    actual_choice: int | None
    is_right: bool
    explain: str


class Answer(NamedTuple):
    """`value` is a number, or the index of the true choice."""

    prediction: Prediction
    value: int
    scene: Scene

    def resolve(self, given: int) -> Resolution:
        """Of `self.value`, it is the answer with its explanation."""
        choices, unit = self.prediction.choices, self.prediction.unit
        remarks = [choices[given].explain if choices else None, self.prediction.explain]
        return Resolution(
            given=choices[given].text if choices else spell(signed(given & WORD_MASK), unit),
            actual=choices[self.value].text if choices else spell(self.value, unit),
            given_choice=given if choices else None,
            actual_choice=self.value if choices else None,
            is_right=not (given - self.value) & WORD_MASK,
            explain="\n\n".join(remark(self.scene) for remark in remarks if remark),
        )


def answer_all(lesson: Lesson, boot: Boot = Machine) -> list[Answer]:
    """Runs the lesson's steps on a machine of its own, as far as the last prediction."""
    answers, done = [], 0
    with boot(lesson.scenario.machine) as machine:
        for prediction in lesson.predictions:
            run_own_steps(_part(lesson.scenario, range(done, prediction.groups.start)), machine)
            before = observe(machine)
            run_own_steps(_part(lesson.scenario, prediction.groups), machine)
            done = prediction.groups.stop
            scene = Scene(observe(machine, before), {**lesson.params, **machine.names})
            try:
                answers.append(Answer(prediction, _value(prediction, scene), scene))
            except InputError as error:
                raise LessonError(error.message, line=prediction.line) from None
    return answers


def _part(scenario: Scenario, groups: range) -> Scenario:
    schedules = {at - groups.start: moves for at, moves in scenario.schedules.items()}
    return scenario._replace(
        groups=scenario.groups[groups.start : groups.stop], schedules=schedules
    )


def _value(prediction: Prediction, scene: Scene) -> int:
    if prediction.answer:
        return prediction.answer(scene)
    true = [index for index, choice in enumerate(prediction.choices) if choice.when(scene)]
    if len(true) != 1:
        raise InputError(f"{len(true)} of the prediction's choices are true. Exactly one must be.")
    return true[0]

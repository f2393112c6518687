"""A lesson after reading, with one student's numbers filled in. Prose is Markdown."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from pagewalk.builds.application import Source
from pagewalk.course.formula import Formula, Scene
from pagewalk.guest.config import MachineConfig
from pagewalk.scenario import Scenario

# Prose that quotes the kernel, and so is finished only when there is a scene.
Remark = Callable[[Scene], str]


class Choice(NamedTuple):
    text: str
    when: Formula
    explain: Remark | None


@dataclass(frozen=True)
class Prediction:
    """It has an `answer` or `choices`, and is about the `groups` of the lesson's run."""

    ask: str
    groups: range
    line: int
    unit: str
    answer: Formula | None
    choices: tuple[Choice, ...]
    explain: Remark | None


class Condition(NamedTuple):
    holds: Formula
    otherwise: Remark | None


class Goal(NamedTuple):
    text: str
    points: float
    is_hidden: bool


class Check(NamedTuple):
    """`condition` is None in a handout, if the goal is hidden."""

    goal: Goal
    condition: Condition | None


class Trial(NamedTuple):
    scenario: Scenario
    conditions: tuple[Condition, ...]


class Test(NamedTuple):
    """Its steps call the student's functions, so they are read once there is an `app` for them."""

    goal: Goal
    trial_with: Callable[[str], Trial] | None


@dataclass(frozen=True)
class Work:
    """What a student might hand in, as the lesson's author has written it down."""

    steps: Scenario
    answers: Mapping[str, Formula]
    code: Source | None
    line: int


class Mistake(NamedTuple):
    when: Formula | None
    say: Remark
    example: Work | None


@dataclass(frozen=True)
class Task:
    """Without `allow`, no call is judged. A lab has a `starter`, and `tests` for `checks`."""

    id: str
    title: str
    prompt: str
    line: int
    setup: Scenario
    params: Mapping[str, int]
    seconds: float
    hints: tuple[str, ...]
    allow: tuple[str, ...] | None = None
    most_calls: int | None = None
    names: tuple[str, ...] = ()
    asks: Mapping[str, str] = field(default_factory=dict)
    checks: tuple[Check, ...] = ()
    starter: Source | None = None
    tests: tuple[Test, ...] = ()
    solution: Work | None = None
    explain: Remark | None = None
    mistakes: tuple[Mistake, ...] = ()

    @property
    def machine(self) -> MachineConfig:
        return self.setup.machine

    @property
    def goals(self) -> list[Goal]:
        return [check.goal for check in self.checks] + [test.goal for test in self.tests]

    @property
    def points(self) -> float:
        return sum(goal.points for goal in self.goals)

    @property
    def is_whole(self) -> bool:
        """False for a handout that lacks its hidden goals."""
        return all(c.condition for c in self.checks) and all(t.trial_with for t in self.tests)


@dataclass(frozen=True)
class Lesson:
    name: str
    student: str
    scenario: Scenario
    params: Mapping[str, int]
    summary: str | None
    minutes: int | None
    takeaway: str | None
    predictions: tuple[Prediction, ...]
    tasks: tuple[Task, ...]

    @property
    def title(self) -> str:
        return self.scenario.title

    @property
    def points(self) -> float:
        return sum(task.points for task in self.tasks)

    @property
    def is_plain_scenario(self) -> bool:
        return not (self.predictions or self.tasks)

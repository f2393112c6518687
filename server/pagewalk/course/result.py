"""What an attempt has earned, and why."""

from pydantic import BaseModel, Field

from pagewalk.builds.application import Diagnostic
from pagewalk.course.model import Goal, Task


class GoalResult(BaseModel):
    goal: str
    points: float
    is_met: bool | None = Field(description="Null if only the instructor's file can judge it")
    reason: str | None = None
    is_hidden: bool

    @classmethod
    def of(cls, goal: Goal, is_met: bool | None, reason: str | None = None) -> "GoalResult":
        text, points, is_hidden = goal
        return cls(goal=text, points=points, is_met=is_met, reason=reason, is_hidden=is_hidden)


class Result(BaseModel):
    earned: float
    points: float
    is_passed: bool
    goals: list[GoalResult]
    problem: str | None = Field(None, description="Why nothing could be judged")
    explanation: str | None = None
    mistake: int | None = Field(None, description="Which of the task's typical mistakes this is")
    output: str | None = Field(None, description="All that the compiler has said")
    diagnostics: list[dict[str, str | int | None]] = Field(default_factory=list)

    @classmethod
    def of(cls, goals: list[GoalResult]) -> "Result":
        """A goal without points is a condition for all the others."""
        is_void = any(goal.is_met is False and not goal.points for goal in goals)
        return cls(
            earned=0 if is_void else round(sum(goal.points for goal in goals if goal.is_met), 6),
            points=round(sum(goal.points for goal in goals), 6),
            is_passed=all(goal.is_met is not False for goal in goals),
            goals=goals,
        )

    @classmethod
    def refusal(cls, task: Task, problem: str) -> "Result":
        failed = cls.of([GoalResult.of(goal, False) for goal in task.goals])
        return failed.model_copy(update={"problem": problem})

    def with_compilers(self, output: str, diagnostics: list[Diagnostic]) -> "Result":
        places = [each._asdict() for each in diagnostics]
        return self.model_copy(update={"output": output or None, "diagnostics": places})

    def for_student(self) -> "Result":
        """A hidden goal's reason would tell how it is judged."""
        goals = [g.model_copy(update={"reason": None}) if g.is_hidden else g for g in self.goals]
        return self.model_copy(update={"goals": goals})

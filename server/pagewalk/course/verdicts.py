"""Whether a condition holds, and what to tell the student if not."""

from collections.abc import Collection

from pagewalk.course.formula import Scene, UnboundError
from pagewalk.course.model import Condition
from pagewalk.errors import InputError


def why_not(condition: Condition, scene: Scene, unanswered: Collection[str] = ()) -> str | None:
    """None if it holds. The reason is empty if the lesson gives none."""
    try:
        if condition.holds(scene):
            return None
        return condition.otherwise(scene) if condition.otherwise else ""
    except UnboundError as error:
        return "This has no answer yet." if error.name in unanswered else error.message
    except InputError as error:
        return error.message

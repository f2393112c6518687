"""The keys that make a scenario a lesson. docs/lessons.md explains them."""

from pagewalk.scenario.counters import UNITS
from pagewalk.scenario.schema_parts import MACHINE, STEP, VIEW, Schema, key, mapping

_TEXT = {"type": "string"}
_FORMULA = {"type": ["string", "integer"]}


def _list_of(description: str, item: Schema) -> Schema:
    return key(description, "array", items=item)


CHOICE_KEYS = {
    "text": key("What the student picks.", **_FORMULA),
    "when": key("The condition under which this choice is the true one.", "string"),
    "explain": key("Shown to those who picked it.", "string"),
}
PREDICT_KEYS = {
    "ask": key("The question.", "string"),
    "answer": key("A formula, worked out after the step.", **_FORMULA),
    "unit": key("How to show the answer.", enum=list(UNITS)),
    "choices": _list_of("In place of `answer`.", mapping(CHOICE_KEYS, "text", "when")),
    "explain": key("Shown with the kernel's answer.", "string"),
}
PREDICT = mapping(PREDICT_KEYS, "ask")

_GOAL_KEYS = {
    "goal": key("What must be achieved, in the student's words.", "string"),
    "points": key(
        "What it is worth. With 0, the task earns nothing without it.",
        "number",
        minimum=0,
        default=1,
    ),
    "hidden": key("A handout leaves out how it is judged.", "boolean", default=False),
}
CONDITION_KEYS = {
    "that": key("A condition on the kernel's state.", "string"),
    "otherwise": key("The reason that is given if it does not hold.", "string"),
}
CHECK_KEYS = _GOAL_KEYS | CONDITION_KEYS
TEST_KEYS = _GOAL_KEYS | {
    "machine": key("Keys that replace the task's.", **MACHINE),
    "steps": _list_of("Calls on a fresh machine with the student's code.", STEP),
    "checks": _list_of("What must hold after them.", mapping(CONDITION_KEYS, "that")),
}
CODE_KEYS = {"name": key("Ends in .c or .cc.", "string"), "source": key("The code.", "string")}
_CODE = {"anyOf": [_TEXT, mapping(CODE_KEYS, "name", "source")]}
WORK_KEYS = {
    "steps": _list_of("The calls that a student would make.", STEP),
    "answers": key("A formula for each of `asks`.", "object", additionalProperties=_FORMULA),
    "code": key("For a lab: a file beside the lesson.", **_CODE),
}
SOLUTION_KEYS = WORK_KEYS | {"explain": key("Shown once the task is passed.", "string")}
MISTAKE_KEYS = {
    "when": key("The condition by which the mistake is known.", "string"),
    "say": key("What is wrong with it.", "string"),
} | WORK_KEYS
TASK_KEYS = {
    "id": key("Progress and submissions know the task by this.", **_FORMULA),
    "title": key("A few words.", "string"),
    "prompt": key("What to do.", "string"),
    "machine": key("Keys that replace the lesson's.", **MACHINE),
    "view": key("In place of the lesson's.", **VIEW),
    "setup": _list_of("The steps that have run when the student begins.", STEP),
    "allow": _list_of("The calls that the student may make.", _TEXT),
    "most_calls": key("How many of them.", **_FORMULA),
    "names": _list_of("Names that the student must bind.", _TEXT),
    "asks": key("Numbers to type in, by name.", "object", additionalProperties=_TEXT),
    "checks": _list_of("What is judged.", mapping(CHECK_KEYS, "goal")),
    "starter": key("For a lab: the code that the student begins with.", **_CODE),
    "tests": _list_of("For a lab: what is judged.", mapping(TEST_KEYS, "goal")),
    "seconds": key("The time limit of a replay or a test.", "number", default=20),
    "hints": _list_of("Revealed one at a time.", _TEXT),
    "solution": key("The model answer.", **mapping(SOLUTION_KEYS)),
    "mistakes": _list_of("Typical wrong answers.", mapping(MISTAKE_KEYS, "say")),
}
LESSON_KEYS = {
    "summary": key("One line for the course page.", "string"),
    "minutes": key("How long the lesson takes.", "integer", minimum=1),
    "seed": key("With the student's id, this draws `params`.", **_FORMULA),
    "params": key(
        "Numbers that differ by student: a range such as 5..40, a list, or a formula.",
        "object",
        additionalProperties={"type": ["string", "integer", "array"]},
    ),
    "takeaway": key("Prose that the page shows after the run.", "string"),
    "tasks": _list_of("What the student does.", mapping(TASK_KEYS, "id", "prompt")),
}

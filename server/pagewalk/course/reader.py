"""Reads a lesson for one student, and finds every mistake that can be found without a machine."""

from collections.abc import Mapping
from pathlib import Path, PurePath

from pagewalk.course.model import Choice, Lesson, Prediction
from pagewalk.course.task_reader import functions_of, read_tasks
from pagewalk.course.vocabulary import Vocabulary, items_of, names_bound_by, required
from pagewalk.scenario.counters import UNITS, fill_in, prose, whole_number
from pagewalk.scenario.lesson_schema import CHOICE_KEYS, PREDICT_KEYS
from pagewalk.scenario.model import Place
from pagewalk.scenario.nodes import Node
from pagewalk.scenario.params import plain_id
from pagewalk.scenario.reader import Reading, blaming, read_scenario
from pagewalk.scenario.steps import Question


def load_lesson(
    data: bytes,
    filename: str,
    settings: Mapping[str, object] | None = None,
    *,
    student: str = "",
    folder: Path | None = None,
    name: str | None = None,
) -> Lesson:
    """Raises InputError with the file and line. Only with its `folder` may it name files."""
    name = name or PurePath(filename).stem
    with blaming(filename):
        reading = read_scenario(data, filename, settings, None, folder, student)
        fields, params = reading.fields, reading.params
        return Lesson(
            name=name,
            student=plain_id(student),
            scenario=reading.scenario._replace(lesson=Place(name)),
            params=params,
            summary=prose(fields, "summary", params),
            minutes=whole_number(fields["minutes"], "`minutes`", {})
            if "minutes" in fields
            else None,
            takeaway=prose(fields, "takeaway", params),
            predictions=tuple(_prediction(question, reading) for question in reading.questions),
            tasks=read_tasks(reading, name, folder),
        )


def _prediction(question: Question, reading: Reading) -> Prediction:
    node, scenario = question.node, reading.scenario
    fields = node.fields("`predict`", PREDICT_KEYS)
    bound = names_bound_by(scenario.groups[: question.groups.stop])
    words = Vocabulary(reading.params, bound, functions_of(scenario.machine))
    choices = tuple(_choice(each, words) for each in items_of(fields, "choices"))
    if ("answer" in fields) == bool(choices) or len(choices) == 1:
        raise node.error("A prediction has either an `answer`, or two or more `choices`.")
    ask = required(fields, "ask", node, "prediction")
    return Prediction(
        ask=fill_in(ask, "`ask`", reading.params, is_prose=True),
        groups=question.groups,
        line=node.line,
        unit=fields["unit"].choice("`unit`", UNITS) if "unit" in fields else "number",
        answer=None if choices else words.formula(fields["answer"], "`answer`"),
        choices=choices,
        explain=words.remark(fields, "explain"),
    )


def _choice(node: Node, words: Vocabulary) -> Choice:
    fields = node.fields("A choice", CHOICE_KEYS)
    return Choice(
        fill_in(required(fields, "text", node, "choice"), "`text`", words.params, is_prose=True),
        words.formula(required(fields, "when", node, "choice"), "`when`"),
        words.remark(fields, "explain"),
    )

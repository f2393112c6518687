"""A lesson's prose and predictions for a page. Its solutions, hints and checks never go there."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import accumulate
from urllib.parse import unquote

from pagewalk.course.bench import Boot
from pagewalk.course.model import Lesson, Task
from pagewalk.course.predictions import Answer, answer_all
from pagewalk.errors import InputError
from pagewalk.export.playback import Json, Playback, Wishes
from pagewalk.language import evaluate
from pagewalk.scenario import Scenario
from pagewalk.wire.schema import WORD_MASK

_POINTER = re.compile(r"<show:(?:address|frame|bucket)/([^<>]+)>|\(show:\w+/([^\s()]+)\)")


def is_run_of(lesson: Lesson, scenario: Scenario) -> bool:
    """False for a task's machine, and for one with another student's numbers."""

    def essence(each: Scenario) -> object:
        lines = [[(line.core, line.do, line.say) for line in group] for group in each.groups]
        return each.lesson, each.description, each.machine.as_saved(), lines

    return essence(lesson.scenario) == essence(scenario)


def add_lesson(playback: Playback, lesson: Lesson, wishes: Wishes, boot: Boot) -> None:
    """`playback` is of the lesson's run. Calls from the console leave it a plain recording."""
    own = {line["call"] for line in playback.lines}
    if any(call["id"] not in own for call in playback.calls):
        return
    predictions = list(_predictions(playback, lesson))
    if predictions and not wishes.hide_answers:
        answers = answer_all(lesson, boot)
        for each in predictions:
            each["answer"] = _answer(answers[each["index"]])
    status = playback.status
    has_ended = all(call["end"] is not None for call in playback.calls)
    is_whole = has_ended and status["program"]["next"] == len(playback.lines)
    playback.lesson = {
        "predictions": predictions,
        "takeaway": lesson.takeaway if is_whole else None,
        "tasks": [_task(task) for task in lesson.tasks] if is_whole else [],
    }
    prose = json.dumps([status["program"]["description"], playback.lines, playback.lesson])
    names = {name: int(value, 16) for name, value in status["names"].items()}
    playback.lesson["values"] = _values_pointed_at(prose, names)


def _predictions(playback: Playback, lesson: Lesson) -> Iterator[Json]:
    """Those whose calls begin and end within the page."""
    first_lines = [0, *accumulate(map(len, lesson.scenario.groups))]
    lines = [line for group in lesson.scenario.groups for line in group]
    by_id = {call["id"]: call for call in playback.calls}
    for index, prediction in enumerate(lesson.predictions):
        first, end = first_lines[prediction.groups.start], first_lines[prediction.groups.stop]
        ids = [playback.lines[at]["call"] for at in range(first, end) if lines[at].function]
        calls = [by_id[each] for each in ids if each in by_id and by_id[each]["end"] is not None]
        if not calls or len(calls) < len(ids):
            continue
        if (step := min(call["started"] for call in calls)) < playback.status["first_step"]:
            continue
        yield {
            "index": index,
            "line": first,
            "end_line": end,
            "call": min(ids),
            "step": step,
            "end_step": max(call["end"] for call in calls),
            "ask": prediction.ask,
            "choices": [choice.text for choice in prediction.choices] or None,
            "unit": prediction.unit,
            "answer": None,
        }


def _answer(answer: Answer) -> Json:
    truth = answer.resolve(answer.value)
    choices = range(len(answer.prediction.choices))
    return {
        "value": hex(answer.value & WORD_MASK),
        "text": truth.actual,
        "explain": truth.explain,
        "explain_choices": [answer.resolve(choice).explain for choice in choices],
    }


def _task(task: Task) -> Json:
    return {"title": task.title, "prompt": task.prompt, "asks": list(task.asks.values())}


def _values_pointed_at(prose: str, names: Mapping[str, int]) -> dict[str, str]:
    """A page cannot compute the `a + 4K` of a link in the prose."""
    values = {}
    for match in _POINTER.finditer(prose):
        expression = unquote(match[1] or match[2])
        with suppress(InputError):
            values[expression] = hex(evaluate(expression, names))
    return values

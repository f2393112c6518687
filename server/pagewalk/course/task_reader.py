"""Reads a lesson's `tasks`."""

import re
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from pagewalk.builds import catalogue
from pagewalk.builds.application import Source, is_source_name
from pagewalk.builds.local import take_in
from pagewalk.course.model import Check, Goal, Mistake, Task, Test, Trial, Work
from pagewalk.course.rules import RAW_STORE
from pagewalk.course.vocabulary import Fields, Vocabulary, items_of, names_bound_by, required
from pagewalk.errors import InputError
from pagewalk.guest.config import MachineConfig
from pagewalk.language.spelling import as_known, nearest, quote
from pagewalk.scenario import Scenario
from pagewalk.scenario import lesson_schema as keys
from pagewalk.scenario.code import inline_code
from pagewalk.scenario.counters import fill_in, prose, whole_number
from pagewalk.scenario.model import Place
from pagewalk.scenario.nodes import Node
from pagewalk.scenario.params import is_free_name
from pagewalk.scenario.reader import Reading, read_view, steps_on
from pagewalk.wire.schema import APPS, FUNCTIONS

DEFAULT_SECONDS = 20
LONGEST_SECONDS = 600
MOST_POINTS = 10_000

_ID = re.compile(r"\w[\w-]{0,63}", re.ASCII)
_DECIMAL = re.compile(r"\d{1,9}([.,]\d{1,9})?", re.ASCII)
_TRUTH = {"true": True, "yes": True, "false": False, "no": False}
_NOT_IN_A_LAB = ("setup", "allow", "most_calls", "names", "asks", "checks")


def functions_of(machine: MachineConfig) -> Collection[str]:
    return FUNCTIONS if machine.app in APPS else machine.build().functions


def read_tasks(reading: Reading, lesson: str, folder: Path | None) -> tuple[Task, ...]:
    tasks: dict[str, Task] = {}
    for node in items_of(reading.fields, "tasks"):
        task = _TaskReader(node, reading, folder).read(lesson)
        if task.id in tasks:
            raise node.error(
                f"The task on line {tasks[task.id].line} has this `id` too. Change one."
            )
        tasks[task.id] = task
    return tuple(tasks.values())


class _TaskReader:
    def __init__(self, node: Node, reading: Reading, folder: Path | None) -> None:
        self._node = node
        self._reading = reading
        self._folder = folder
        self._params = reading.params
        self._fields = node.fields("A task", keys.TASK_KEYS)

    def read(self, lesson: str) -> Task:
        task = self._common_part(lesson)
        is_lab = "starter" in self._fields or "tests" in self._fields
        task = self._lab(task) if is_lab else self._exercise(task)
        words = self._vocabulary(task.setup).plus([*task.names, *task.asks])
        if not task.goals:
            key = "tests" if is_lab else "checks"
            raise self._node.error(f"This task has no `{key}`, so nothing judges it. Add one.")
        if solution := self._fields.get("solution"):
            fields = solution.fields("`solution`", keys.SOLUTION_KEYS)
            work = self._work(fields, solution, task)
            task = replace(task, solution=work, explain=words.remark(fields, "explain"))
        mistakes = (self._mistake(each, task, words) for each in items_of(self._fields, "mistakes"))
        return replace(task, mistakes=tuple(mistakes))

    def _common_part(self, lesson: str) -> Task:
        fields, run = self._fields, self._reading.scenario
        task_id = required(fields, "id", self._node, "task").code("`id`")
        if not _ID.fullmatch(task_id):
            raise fields["id"].error("An `id` is a short word of letters, digits, - and _.")
        title = prose(fields, "title", self._params) or task_id
        prompt = self._prose(required(fields, "prompt", self._node, "task"), "`prompt`")
        machine = (
            self._reading.machine_with(fields["machine"]) if "machine" in fields else run.machine
        )
        view = read_view(fields["view"]) if "view" in fields else run.view
        bare = Scenario(title, prompt, machine, view, [], {}, Place(lesson, task_id))
        return Task(
            id=task_id,
            title=title,
            prompt=prompt,
            line=self._node.line,
            setup=self._with_steps(bare, fields.get("setup")),
            params=self._params,
            seconds=_amount(fields, "seconds", DEFAULT_SECONDS, LONGEST_SECONDS),
            hints=tuple(self._prose(each, "A hint") for each in items_of(fields, "hints")),
        )

    def _exercise(self, task: Task) -> Task:
        fields = self._fields
        names = tuple(_name(each) for each in items_of(fields, "names"))
        asks = {_name(key): self._prose(ask, "A question") for key, ask in _pairs(fields, "asks")}
        if "allow" not in fields and (names or not asks):
            raise self._node.error("This task has no `allow`. List the calls that it permits.")
        words = self._vocabulary(task.setup).plus([*names, *asks])
        limit = fields.get("most_calls")
        return replace(
            task,
            allow=self._allowed(task.machine) if "allow" in fields else None,
            most_calls=whole_number(limit, "`most_calls`", self._params) if limit else None,
            names=names,
            asks=asks,
            checks=tuple(self._check(each, words) for each in items_of(fields, "checks")),
        )

    def _allowed(self, machine: MachineConfig) -> tuple[str, ...]:
        known = [*functions_of(machine), RAW_STORE]
        allowed = []
        for node in items_of(self._fields, "allow"):
            allowed.append(word := as_known(node.code("A call"), known))
            if word not in known:
                guess = nearest(word, known)
                advice = f"Did you mean `{guess}`?" if guess else "Give its name alone."
                raise node.error(f"There is no call {quote(word)}. {advice}")
        return tuple(dict.fromkeys(allowed))

    def _check(self, node: Node, words: Vocabulary) -> Check:
        fields = node.fields("A check", keys.CHECK_KEYS)
        goal = self._goal(fields, node)
        is_left_out = goal.is_hidden and "that" not in fields
        return Check(goal, None if is_left_out else words.condition(fields, node))

    def _lab(self, task: Task) -> Task:
        for key in _NOT_IN_A_LAB:
            if key in self._fields:
                raise self._fields[key].error(f"A lab has `tests`, and no `{key}`. Remove it.")
        starter = self._code(required(self._fields, "starter", self._node, "lab"))
        tests = tuple(self._test(each, task.setup) for each in items_of(self._fields, "tests"))
        return replace(task, starter=starter, tests=tests)

    def _test(self, node: Node, bare: Scenario) -> Test:
        fields = node.fields("A test", keys.TEST_KEYS)
        goal = self._goal(fields, node)
        if goal.is_hidden and "steps" not in fields:
            return Test(goal, None)
        steps, machine = required(fields, "steps", node, "test"), bare.machine
        if "machine" in fields:
            own = self._reading.machine_with(fields["machine"])
            given = fields["machine"].fields("`machine`", MachineConfig.model_fields)
            machine = machine.model_copy(update={key: getattr(own, key) for key in given})

        def trial_with(app: str) -> Trial:
            with_code = bare._replace(machine=machine.model_copy(update={"app": app}))
            scenario = self._with_steps(with_code._replace(description=goal.text), steps)
            words = self._vocabulary(scenario)
            conditions = (
                words.condition(each.fields("A check", keys.CONDITION_KEYS), each)
                for each in items_of(fields, "checks")
            )
            return Trial(scenario, tuple(conditions))

        return Test(goal, trial_with)

    def _goal(self, fields: Fields, within: Node) -> Goal:
        return Goal(
            self._prose(required(fields, "goal", within, "check"), "`goal`"),
            _amount(fields, "points", 1, MOST_POINTS),
            "hidden" in fields and _TRUTH[fields["hidden"].choice("`hidden`", _TRUTH)],
        )

    def _mistake(self, node: Node, task: Task, words: Vocabulary) -> Mistake:
        fields = node.fields("A mistake", keys.MISTAKE_KEYS)
        if not (say := words.remark(fields, "say")):
            raise node.error("This mistake has no `say`. Explain what is wrong with it.")
        if "when" in fields and task.starter:
            raise fields["when"].error("A lab's mistake has no `when`. Use a test's `otherwise`.")
        when = words.formula(fields["when"], "`when`") if "when" in fields else None
        return Mistake(when, say, self._work(fields, node, task))

    def _work(self, fields: Fields, within: Node, task: Task) -> Work | None:
        if not fields.keys() & keys.WORK_KEYS.keys():
            return None
        if ("code" in fields) != bool(task.starter):
            raise within.error("A lab is answered with `code`, and any other task without it.")
        bound = names_bound_by(task.setup.groups)
        steps = self._with_steps(task.setup, fields.get("steps"), bound)
        words = self._vocabulary(task.setup).plus(names_bound_by(steps.groups))
        answers = {}
        for key, formula in _pairs(fields, "answers"):
            if (name := key.code("A name")) not in task.asks:
                raise key.error(f"The task does not ask for {quote(name)}. Add it to `asks`.")
            answers[name] = words.formula(formula, "An answer")
        code = self._code(fields["code"]) if "code" in fields else None
        return Work(steps, answers, code, within.line)

    def _code(self, node: Node) -> Source:
        try:
            return read_code(node, self._folder)
        except InputError as error:
            raise node.error(error.message) from None

    def _with_steps(
        self, like: Scenario, node: Node | None, bound: Collection[str] = ()
    ) -> Scenario:
        groups, schedules, questions = steps_on(like.machine, node, self._params, bound)
        if questions:
            raise questions[0].node.error("`predict` belongs in the lesson's own `steps`. Move it.")
        return like._replace(groups=groups, schedules=schedules)

    def _vocabulary(self, scenario: Scenario) -> Vocabulary:
        bound = names_bound_by(scenario.groups)
        return Vocabulary(self._params, bound, functions_of(scenario.machine))

    def _prose(self, node: Node, what: str) -> str:
        return fill_in(node, what, self._params, is_prose=True)


def read_code(node: Node, folder: Path | None) -> Source:
    if isinstance(node.value, dict):
        return inline_code(node)
    name = node.code("The code's file")
    if not is_source_name(name):
        raise InputError(f"The code's file ends in .c or .cc, unlike {quote(name)}.")
    if folder is None:
        raise InputError(
            f"The server opens no file for a lesson that is sent to it, such as {quote(name)}. "
            "Send what `pagewalk handout` makes of it, or load its folder with --scenarios."
        )
    key = take_in("app", name, folder)
    return catalogue.applications.get(catalogue.application_key(key) or key)


def _name(node: Node) -> str:
    if not is_free_name(name := node.code("A name")):
        raise node.error(f"{quote(name)} cannot be a name. Choose a word, such as `p`.")
    return name


def _pairs(fields: Fields, key: str) -> list[tuple[Node, Node]]:
    if key not in fields or not (pairs := fields[key].value):
        return []
    if not isinstance(pairs, dict):
        raise fields[key].error(f"`{key}` must be `name: value` pairs.")
    return list(pairs.values())


def _amount(fields: Fields, key: str, default: float, most: float) -> float:
    if key not in fields:
        return default
    text = fields[key].code(f"`{key}`")
    if not _DECIMAL.fullmatch(text) or (amount := float(text.replace(",", "."))) > most:
        raise fields[key].error(f"`{key}` is a number from 0 to {most:,}, not {quote(text)}.")
    return amount

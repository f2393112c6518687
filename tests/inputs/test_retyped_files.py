"""Scenarios, lessons, logs and lines as they come out of other editors, slides and PDFs."""

import io
import json
import re
from pathlib import Path

import pytest
from ruamel.yaml import YAML

from pagewalk.course import load_lesson
from pagewalk.course.handout import write_handout
from pagewalk.errors import InputError
from pagewalk.language import parse_line
from pagewalk.scenario import load_scenario, looks_like_scenario
from pagewalk.strace.log import Log
from pagewalk.wire.schema import FUNCTIONS

ROOT = Path(__file__).parents[2]
LEFT, RIGHT, DASH, BULLET = "\u201c", "\u201d", "\u2013", "\u2022"
LESSON = f"""\
title: A {LEFT}small{RIGHT} lesson \U0001f600
description: |
  He said, {LEFT}map it: now{RIGHT}, and it\u2019s mapped.
  {DASH} a remark
  {BULLET} another
params: {{Pages: 2..5, Title: 7}}
machine: {{cores: 2, design: global, superblock_size: 64M, bugs: [no-rollback]}}
steps:
  - do: a = mmap(NULL, $Pages * 4K, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS, -1, 0)
    say: "First: map, then [look] # here"
  - {{core: 1, do: "store(a, $Title)", expect: 0}}
  - together:
      - {{core: 0, do: "munmap(a + 1, 4K)", expect: -EINVAL}}
      - core: 1
        do: load(a)
    schedule:
      - {{core: 1, until: access_try}}
tasks:
  - id: unmap
    prompt: Unmap it.
    setup:
      - b = mmap(NULL, 4K, PROT_READ, MAP_PRIVATE|MAP_ANONYMOUS)
    allow: [munmap]
    checks:
      - {{goal: Gone, that: "not mapped(b, 4K, PROT_READ) and calls(munmap) == 1", hidden: true}}
    solution:
      steps:
        - munmap(b, 4K)
"""
KEY = re.compile(r"(?m)(?:^ *(?:- )?|[{,] ?)(?!Pages|Title)[a-z_]+:(?= |$)")


def curled(text, left=LEFT, right=RIGHT):
    return re.sub(r'"([^"\n]*)"', rf"{left}\1{right}", text)


def tabbed(text, width):
    return re.sub(r"(?m)^ +", lambda spaces: spaces[0].replace(" " * width, "\t"), text)


def as_json(text, **layout):
    return json.dumps(YAML(typ="safe").load(text), **layout)


def shouted(text):
    words = (
        r"\b(mmap|munmap|store|load|mapped|calls|not|and(?= c)|global|access_try|true)(?=[( ,\]})])"
    )
    return re.sub(words, lambda word: word[0].upper(), text)


def meaning(data):
    lesson = load_lesson(data if isinstance(data, bytes) else data.encode(), "s.yaml")
    (task,) = lesson.tasks
    scenarios = [lesson.scenario, task.setup, task.solution.steps]
    lines = [line for each in scenarios for group in each.groups for line in group]
    return (
        lesson.scenario._replace(groups=None),
        lesson.params,
        [(x.core, parse_line(x.do, {"a": 8, "b": 16}), bool(x.expect), x.say) for x in lines],
        task.allow,
        task.goals,
    )


RETYPED = {
    "a tab for 2 spaces": tabbed(LESSON, 2),
    "a tab for 4 spaces": tabbed(LESSON, 4),
    "a tab for 8 spaces": tabbed(LESSON, 8),
    "tabs after colons": LESSON.replace("do: ", "do:\t"),
    "KEYS": KEY.sub(lambda key: key[0].upper(), LESSON),
    "Keys": KEY.sub(lambda key: key[0].title().replace("_", " "), LESSON),
    "CALLS": shouted(LESSON),
    "constants": re.sub(r"NULL|(PROT|MAP)_\w+|EINVAL", lambda word: word[0].lower(), LESSON),
    "curly quotes": curled(LESSON),
    "single curly quotes": curled(LESSON, "\u2018", "\u2019"),
    "German quotes": curled(LESSON, "\u201e", LEFT),
    "only the first quote curled": curled(LESSON, LEFT, '"'),
    "long dashes": LESSON.replace("- ", f"{DASH} ").replace(" -", f" {DASH}"),
    "bullets": LESSON.replace("  - ", f"  {BULLET} "),
    "hyphens that do not break": LESSON.replace("no-r", "no\u2011r"),
    "spaces that do not break": LESSON.replace(" ", "\u00a0"),
    "all of a slide": tabbed(curled(shouted(LESSON)), 2).replace("- ", f"{DASH} "),
    "JSON": as_json(LESSON),
    "JSON on one line": as_json(LESSON, separators=(",", ":"), ensure_ascii=False),
    "JSON with comments": "// first\n" + as_json(LESSON, indent=2).replace("[\n", "[\n // a: b\n"),
    "JSON with floats": re.sub(r'(cores?": \d)', r"\1.0", as_json(LESSON)),
    "JSON with tabs": as_json(LESSON, indent="\t"),
}


@pytest.mark.parametrize("how", RETYPED)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-le", "utf-16-be"])
def test_a_lesson_means_the_same(how, encoding):
    assert RETYPED[how] != LESSON
    data = RETYPED[how].replace("\n", "\r\n").encode(encoding)
    assert meaning(data) == meaning(LESSON)
    assert looks_like_scenario("upload", data)


def test_json_with_curly_quotes():
    text = '{"title": "One, two", "steps": [{"do": "munmap(0, 4K)", "expect": "ok"}]}'
    for data in (curled(text).encode(), curled(text).encode("cp1252")):
        assert load_scenario(data, "s") == load_scenario(text.encode(), "s")
        assert looks_like_scenario("upload", data)


@pytest.mark.parametrize("how", RETYPED)
def test_a_handout_gives_nothing_away(how):
    data = RETYPED[how].encode()
    handout = write_handout(data, load_lesson(data, "s.yaml")).lower()
    assert "unmap it" in handout
    assert "munmap(b" not in handout
    assert "mapped(b" not in handout


@pytest.mark.parametrize("indent", ["  ", "\t"])
@pytest.mark.parametrize(
    "prose",
    [f"{LEFT}Hello, world{RIGHT}", f"{LEFT}a{RIGHT} and {LEFT}b{RIGHT}", f"{DASH} so", f"{LEFT}a"],
)
def test_prose_in_a_valid_file_stays_as_it_is(prose, indent):
    text = f"title: {prose}\nsteps:\n{indent}- do: load(0)\n{indent}  say: {prose}\n"
    scenario = load_scenario(text.encode(), "s")
    assert (scenario.title, scenario.groups[0][0].say) == (prose, prose)


def test_a_stray_quote_between_braces_is_prose():
    scenario = load_scenario(f'steps: [{{say: {LEFT}So, do: "load(0)"}}]'.encode(), "s")
    assert scenario.groups[0][0].say == f"{LEFT}So"


@pytest.mark.parametrize(
    ("text", "place", "part"),
    [
        ("steps:\n\t- do: load(0)\n\t- do: load(b)", (3, 13), "Unknown name `b`"),
        (f"steps:\n{DASH} do: load(0)\n{DASH} do: load(0)\n  sya: x", (4, None), "`say`"),
        (f"steps:\n- {{do: {LEFT}munmap(0, 4K){RIGHT}}}\n- {{do: load(0)", (3, None), "brackets"),
        ("steps:\n- do: load(0)\n  DO: load(8)", (3, None), "already on line 2"),
        ("steps:\n- A = load(0)\n- load(a)", (3, 8), "Did you mean `A`?"),
        ("steps:\n    - together:\n      - load(0)\n\t- load(8)", (4, None), "how wide a tab is"),
    ],
)
def test_a_mistake_in_such_a_file_is_found_at_its_place(text, place, part):
    with pytest.raises(InputError, match=re.escape(part)) as caught:
        load_scenario(text.encode(), "s")
    assert (caught.value.line, caught.value.column) == place


@pytest.mark.parametrize(
    "line",
    [
        "MMAP(null, 8 * SIZEOF(LONG), prot_read, Map_Private, -1, 0)",
        f"{LEFT}mmap(NULL, 64, PROT_READ, MAP_PRIVATE, {DASH}1, 0){RIGHT}",
        "`mmap(NULL, 64, PROT_READ, MAP_PRIVATE)`",
        f"{BULLET}\tMmap(NULL,\u00a064, PROT_READ, MAP_PRIVATE);",
        "MMAP(NULL, 0X40, PROT_READ, MAP_PRIVATE, -1, 0) = 0X7F0000000000",
    ],
)
def test_a_line_for_the_console(line):
    assert parse_line(line, {}) == parse_line("mmap(NULL, 64, PROT_READ, MAP_PRIVATE)", {})


def test_the_users_own_names_come_first():
    assert parse_line("page_size + null", {"page_size": 1, "null": 2}).value == 3
    assert parse_line("'a' + 'b'", {}).value == 195
    own = {**FUNCTIONS, "Load": FUNCTIONS["free"]}
    assert parse_line("Load(0)", {}, own).function == "Load"
    with pytest.raises(InputError, match="Unknown function"):
        parse_line("LOAD(0)", {}, own)
    with pytest.raises(InputError):
        parse_line("PTE(0) = 0", {})


LOG = (ROOT / "scenarios/programs/duckdb.strace").read_text()[:40_000].rpartition("\n")[0] + (
    "\n1 munmap(0x1001, 4096) = -1 EINVAL (Invalid argument)\n1 +++ exited with 0 +++\n"
)


def calls_in(data):
    events = [event for event in Log(io.BytesIO(data), "log") if event]
    return [(c.name, c.thread, c.line, c.args, c.result, c.failed, last) for c, last in events]


@pytest.mark.parametrize(
    "data",
    [
        LOG.upper().encode(),
        LOG.lower().encode(),
        LOG.replace(" mmap(", " Mmap(").encode(),
        LOG.replace(" ", "\u202f").encode(),
        re.sub(r" += ", "\t= ", re.sub(r"(?m)^(\d+) +", "\\1\t", LOG)).encode(),
        *(
            curled(LOG).replace("-", DASH).replace("...", "\u2026").encode(encoding)
            for encoding in ("utf-8", "cp1252", "utf-16-le", "utf-16-be")
        ),
    ],
    ids=range(9),
)
def test_a_log_means_the_same(data):
    assert "resumed>" in LOG
    assert calls_in(data) == calls_in(LOG.encode())
    assert not looks_like_scenario("log.yaml", data)

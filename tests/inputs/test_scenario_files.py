import json
from pathlib import Path

import jsonschema
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from ruamel.yaml import YAML

from pagewalk.cli.options import machine_settings
from pagewalk.errors import InputError
from pagewalk.guest.config import MachineConfig
from pagewalk.guest.results import Outcome
from pagewalk.guest.script import Move
from pagewalk.scenario import Line, judge, list_examples, load_scenario, looks_like_scenario
from pagewalk.scenario.schema import MACHINE_KEYS, json_schema
from pagewalk.scenario.writer import write_scenario

ROOT = Path(__file__).parents[2]
SCENARIOS = sorted([*ROOT.glob("scenarios/**/*.yaml"), *ROOT.glob("tests/cases/*/*.yaml")])
SAMPLE = """\
title: Café
machine: {cores: 2, memory: 64M}
view: {name: kernel, detail: step, layers: [bucket, walk]}
steps:
  - do: a = mmap(NULL, 12K, PROT_READ, MAP_PRIVATE|MAP_ANONYMOUS)
    say: Map it.
  - {core: 1, do: "load(a)", expect: NULL}
  - together:
      - {core: 0, do: "b = load(a)", expect: 0x10}
      - {core: 1, do: "c = load(a)", expect: -1}
    schedule:
      - {core: 1, until: lock_read, occurrence: 2}
      - {core: 0}
"""


def load(text, **settings):
    return load_scenario(text.encode(), "s.yaml", settings)


def calls(text):
    return [[(line.core, line.do) for line in group] for group in load(text).groups]


def test_everything_is_read_as_source_text():
    scenario = load(SAMPLE)
    assert scenario.title == "Café"
    assert scenario.machine == MachineConfig(cores=2, memory=64 << 20)
    assert scenario.view == ("kernel", "step", ("bucket", "walk"))
    assert scenario.schedules == {2: (Move(1, "lock_read", 2), Move(0))}
    assert [[(x.line, x.core, x.expect, x.say) for x in group] for group in scenario.groups] == [
        [(5, 0, None, "Map it.")],
        [(7, 1, "NULL", None)],
        [(9, 0, "0x10", None), (10, 1, "-1", None)],
    ]


@pytest.mark.parametrize(
    "data",
    [
        SAMPLE.encode("utf-8-sig"),
        SAMPLE.encode("utf-16"),
        SAMPLE.encode("utf-16-le"),
        SAMPLE.encode("cp1252"),
        SAMPLE.replace("\n", "\r\n").encode(),
        SAMPLE.replace("\n", "\r").encode(),
        SAMPLE.replace("\n", " \t\n").encode(),
        SAMPLE.replace("  ", "\u00a0\u00a0").encode(),
        SAMPLE.rstrip().encode(),
        (SAMPLE + "\t\n---\n").encode(),
        (SAMPLE + "```\n").encode(),
    ],
    ids=range(11),
)
def test_a_file_as_people_save_it(data):
    assert load_scenario(data, "s.yaml") == load(SAMPLE)
    assert looks_like_scenario("upload", data)


def test_a_log_is_no_scenario_whatever_its_name():
    log = (ROOT / "scenarios/programs/ls.strace").read_bytes()
    assert not looks_like_scenario("log.yaml", log)
    with pytest.raises(InputError, match="pagewalk replay"):
        load_scenario(log, "log.yaml")


def test_defaults_and_settings():
    scenario = load("steps: [stat_free_phys_mem()]")
    assert (scenario.title, scenario.machine.cores, scenario.machine.memory) == ("s", 4, 256 << 20)
    assert load(SAMPLE, cores="8").machine == MachineConfig(cores=8, memory=64 << 20)
    with pytest.raises(InputError, match="line 7: The machine has no core 1"):
        load(SAMPLE, cores="1")


@pytest.mark.parametrize(
    ("text", "bugs"),
    [
        *((text, ()) for text in ["", "[]", "[ ]", "none", "null", "'[]'"]),
        *((text, ("no-rollback",)) for text in ["no-rollback", "[no-rollback]", '["no-rollback"]']),
        ("[no-rollback, no-shootdown]", ("no-rollback", "no-shootdown")),
    ],
)
def test_spellings_of_a_list_of_bugs(text, bugs):
    planted = "machine: {bugs: [early-frame-free]}\nsteps: []"
    assert load(planted, **machine_settings([f"bugs={text}"])).machine.bugs == bugs
    assert load(f"machine:\n  bugs: {text}\nsteps: []").machine.bugs == bugs


@settings(derandomize=True, deadline=None, database=None, max_examples=100)
@given(st.text(st.sampled_from("{}[]:,-?&*!|>'\"%@`#\\ \n\ta1$\u00e9~"), min_size=1, max_size=12))
def test_a_scenario_that_is_written_out_reads_the_same(prose):
    def essence(scenario):
        groups = [[line._replace(line=0) for line in group] for group in scenario.groups]
        return scenario._replace(groups=groups)

    scenario = load(SAMPLE)._replace(description=prose.strip() or None)
    assert essence(load(write_scenario(scenario))) == essence(scenario)


def test_yaml_1_2_prose_in_braces():
    assert load("steps: [{do: load(0), say: Why? See 10:30}]").groups[0][0].say == "Why? See 10:30"


def test_aliases_and_merges():
    text = "steps:\n- &s {core: 1, do: load(0)}\n- *s\n- {<<: *s, core: 2}"
    assert calls(text) == [[(1, "load(0)")], [(1, "load(0)")], [(2, "load(0)")]]


def test_repeats():
    text = """
    steps:
      - repeat: 2
        as: row
        steps:
          - together: [{repeat: 2, core: $i + $row, do: "m${2 * row + i} = load($i)"}]
      - {repeat: 2, do: "load(m${3 - i})"}
    """
    assert calls(text) == [
        [(0, "m0 = load(0)"), (1, "m1 = load(1)")],
        [(1, "m2 = load(0)"), (2, "m3 = load(1)")],
        [(0, "load(m3)")],
        [(0, "load(m2)")],
    ]


def test_a_long_file_keeps_its_line_numbers():
    steps = "".join(f'  - {{core: {i % 4}, do: "m{i} = load({i})"}}\n' for i in range(20_000))
    last = load(f"steps:\n{steps}").groups[-1][0]
    assert (last.line, last.core, last.binds) == (20_001, 3, "m19999")


LAUGHS = "steps:\n- &a0 [load(0), load(0)]\n" + "".join(
    f"- &a{n + 1} [*a{n}, *a{n}, *a{n}, *a{n}]\n" for n in range(30)
)
SCHEDULED = "steps:\n- together: [load(0)]\n  schedule:\n  - "
ALIAS_CHAIN = "steps:\n- &a0 [load(0)]\n" + "".join(f"- &a{n + 1} [*a{n}]\n" for n in range(99))


@pytest.mark.parametrize(
    ("text", "line", "part"),
    [
        ("titel: x\nsteps: []", 1, "Unknown key `titel`. Did you mean `title`?"),
        ("steps:\n- do: load(0)\n  expcet: 0", 3, "Did you mean `expect`?"),
        ("machine:\n  cpus: 2\nsteps: []", 2, "`cores`"),
        ("steps:\n- {do: munmap(0, 4K), expect: 0}", 2, "Quote it"),
        ("steps:\n- {do: mmap(0, 0, 0, 0, -1, 0)}", 2, "Quote it"),
        ('steps:\n- {do: open("a", 4K)}', 2, "do: 'open("),
        ('steps:\n- {do: "fd = open("a", 4K)"}', 2, "in single quotes"),
        ("steps:\n- do: *p = 7", 2, "quote the call"),
        ("steps:\n- do: load(0)\n- do: load(b)", 3, "column 12: Unknown name `b`"),
        ('steps:\n- {do: "laod(0)"}', 2, "column 9: Unknown function"),
        (
            "steps:\n- {do: a = load(0), expect: SIGSEGV}\n- load(a)",
            3,
            "line 2 is expected to fail",
        ),
        ("steps:\n- {repeat: 2, do: load(i)}", 2, "write `$i`"),
        ("steps:\n- do:load(0)", 2, "space after the colon"),
        ("steps:\n- together: [a = load(0), {core: 1, do: load(a)}]", 2, "same `together`"),
        (
            "steps:\n- together:\n  - a = load(0)\n  - load(a)\n  - {core: 1, do: load(a)}",
            5,
            "core 0 binds it in the same `together`, on line 3",
        ),
        ("steps:\n- {do: load(0), schedule: []}", 2, "belongs beside `together`"),
        ("steps:\n- together: [load(0)]\n- schedule: []", 3, "Remove its `- `"),
        (f"{SCHEDULED}{{core: 1}}", 4, "Core 1 has no call"),
        (f"{SCHEDULED}{{until: vma_insert}}", 4, "no `core`"),
        (f"{SCHEDULED}{{core: 0, until: vma_isnert}}", 4, "Did you mean `vma_insert`?"),
        (f"{SCHEDULED}{{core: 0, occurrence: 2}}", 4, "beside `until`"),
        (f"{SCHEDULED}{{core: 0, until: lock_write, occurrence: 0}}", 4, "counts from 1"),
        (f"{SCHEDULED}{{core: 0, until: lock_write, occurence: 2}}", 4, "`occurrence`?"),
        (f"{SCHEDULED}0", 4, "`key: value` pairs"),
        ("steps:\n- together:\n  - {together: [load(0)], schedule: []}", 3, "part of another"),
        ("steps:\n- do: load(0)\n  expect: EINVLA", 3, "Did you mean `EINVAL`?"),
        ("steps:\n- do: load(0)\n  expect:", 3, "no value"),
        ("steps:\n- {core: 4, do: load(0)}", 2, "no core 4"),
        ("steps:\n- {core: -1, do: load(0)}", 2, "no core -1"),
        ("steps:\n- {core: one, do: load(0)}", 2, "whole number"),
        ("steps:\n- do: load(0)\n  do: load(8)", 3, "already on line 2"),
        ("steps:\n- {repeat: 1M, steps: [[]]}", 2, "empty"),
        ("steps:\n- core: 1", 2, "no call"),
        ("steps:\n- {do: [1]}", 2, "must be text"),
        ("steps:\n- {repeat: 0, do: load(0)}", 2, "1 or more"),
        ("steps:\n- {repeat: 2, do: load($j)}", 2, "not a counter"),
        ('steps:\n- do: "load(0)\n- do: load(8)\n', 2, "quotes"),
        ("steps:\n- {do: load(0)\n- {do: load(8)}\n", 2, "brackets"),
        ("steps:\n- load(0)\x07", 2, "control character"),
        ("steps: load(0)", 1, "must be a list"),
        ("- do: load(0)", 1, "`steps:`"),
        ("title: x", 1, "no `steps`"),
        ("steps: []\n---\nsteps: []", 3, "second document"),
        ("later: 1\nversion: 2\nsteps: []", 2, "version 1"),
        ("steps: []\nmachine: {cores: 65}", 2, "1 to 64"),
        ("steps: []\nmachine: {memory: 16M}", 2, "32M to 64G"),
        ("steps: []\nmachine: {design: globl}", 2, "Did you mean `global`?"),
        ("steps: []\nmachine: {app: x}", 2, "none, guard-pages"),
        ("steps: []\nmachine: {bugs: [no-rollback, zzz]}", 2, "cannot be `zzz`. Choose from"),
        ("steps: []\nview: {layers: [frame]}", 2, "frames"),
        ("# nothing\n", None, "empty"),
        ("\x7fELF\2\1\1\0", None, "not a scenario"),
        ("steps: &s [*s]", 1, "alias"),
        ("steps: " + "[" * 100_000, 1, "limit of 64"),
        (ALIAS_CHAIN, 64, "limit of 64"),
        (LAUGHS, 12, "16 MiB with its aliases expanded"),
        ("steps:\n- {repeat: 1K, steps: [{repeat: 1G, do: load(0)}]}", 2, "16 MiB"),
        ("#" * (16 << 20) + "\n", None, "16 MiB"),
    ],
    ids=lambda value: ascii(value)[:40],
)
def test_mistake(text, line, part):
    with pytest.raises(InputError) as caught:
        load(text)
    message = caught.value.message
    assert part in message
    assert caught.value.line == line
    assert message.startswith(f"s.yaml, line {line}" if line else "s.yaml: ")
    assert message.isprintable()


@settings(derandomize=True, deadline=None, database=None, max_examples=500)
@given(
    st.integers(0, len(SAMPLE)),
    st.integers(0, 12),
    st.text(st.sampled_from("{}[]:,-?&*!|>'\"%@`#\\ \n\ta1$\x85\u2028"), max_size=4),
)
def test_any_damage_gives_a_scenario_or_one_printable_line(start, length, text):
    try:
        scenario = load(SAMPLE[:start] + text + SAMPLE[start + length :])
    except InputError as error:
        assert error.message.isprintable()
    else:
        assert all(x.core < scenario.machine.cores for group in scenario.groups for x in group)


@pytest.mark.parametrize(
    ("function", "expect", "outcome", "problem"),
    [
        ("load", None, (7, None), None),
        ("load", None, (None, "SIGSEGV"), "expected ok, got SIGSEGV"),
        ("load", "SIGSEGV", (0, None), "expected SIGSEGV, got 0"),
        ("load", "0", (None, "SIGSEGV"), "expected 0, got SIGSEGV"),
        ("load", "sigsegv", (None, "SIGSEGV"), None),
        ("load", "NULL", (0, None), None),
        ("load", "0", (5000, None), "expected 0, got 5000 (0x1388)"),
        ("load", "-1", (2**64 - 1, None), None),
        ("load", "-1", (None, "SIGSEGV"), "expected -1 (0xffffffffffffffff), got SIGSEGV"),
        ("mmap", "a + 4K", (0x2000, None), "expected a + 4K = 0x3000, got 0x2000"),
        ("mmap", "MAP_FAILED", (None, "ENOMEM"), None),
        ("malloc", "NULL", (None, "ENOMEM"), None),
        ("malloc", "NULL", (0x2000, None), "expected NULL = 0, got 0x2000"),
        ("mmap", "NULL", (None, "ENOMEM"), "expected NULL = 0, got ENOMEM"),
        ("mincore", "-1", (None, "ENOMEM"), None),
        ("mmap", "-ENOMEM", (None, "ENOMEM"), None),
        ("mmap", "-EEXIST", (None, "ENOMEM"), "expected EEXIST, got ENOMEM"),
        ("mmap", "EEXIST", (None, "ENOMEM"), "expected EEXIST, got ENOMEM"),
        ("mmap", "-1 ENOMEM (Cannot allocate memory)", (None, "ENOMEM"), None),
    ],
)
def test_judging(function, expect, outcome, problem):
    line = Line(0, "", expect, None, 1, function)
    assert judge(line, Outcome(*outcome), {"a": 0x2000}) == problem


def test_the_published_schema_is_current():
    published = json.loads((ROOT / "scenarios/scenario.schema.json").read_text())
    assert published == json_schema(), "print it again with `python -m pagewalk.scenario`"
    assert MACHINE_KEYS.keys() == MachineConfig.model_fields.keys()


def test_the_schema_takes_every_scenario_and_no_unknown_key():
    jsonschema.Draft202012Validator.check_schema(json_schema())
    validator = jsonschema.Draft202012Validator(json_schema())
    for path in SCENARIOS:
        validator.validate(YAML(typ="safe").load(path))
    assert not validator.is_valid({"steps": [{"do": "load(0)", "expcet": 0}]})


def test_every_example_is_listed():
    examples = list_examples()
    files = {*ROOT.glob("scenarios/**/*.yaml"), *ROOT.glob("scenarios/programs/*")}
    files -= {*ROOT.glob("scenarios/lessons/*")}
    assert {example.path for example in examples} == {path.resolve() for path in files}
    assert len({example.name for example in examples}) == len(files)
    assert load_scenario(examples[0].path.read_bytes(), "first").view.name == "basics"

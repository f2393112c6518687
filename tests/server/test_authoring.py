"""From a machine's calls to a scenario, and the checks of a draft."""

import random
from pathlib import Path

import pytest
from interleavings import NAMES, interleave, kernels_own
from serving import RW, Remote, ok, pagewalk, refused

from pagewalk.authoring.transcript import Transcript
from pagewalk.guest.config import MachineConfig
from pagewalk.machine.journal.entries import Ended
from pagewalk.machine.machine import Machine
from pagewalk.scenario import list_examples, load_scenario
from pagewalk.scenario.runner import run_scenario

ROOT = Path(__file__).parents[2]
APP = "#include <pagewalk.h>\n\nint twice(int n) {\n\treturn 2 * n;\n}\n"


def text_of(reply):
    assert reply.status_code == 200, reply.text
    return reply.text


def review(server, text, what="check"):
    return ok(server.http.post(f"/api/scenario/{what}", content=text))


def endings(machine):
    return [(e.value, e.error, e.digest) for e in machine.excerpt() if isinstance(e, Ended)]


def use_the_console(machine, seed):
    """Races by hand and by the seed, with quiet stretches, names and mistakes between them."""
    chance = random.Random(seed)
    for stretch in range(3):
        interleave(machine, f"{seed} {stretch}", chance.randrange(3, 25))
        machine.advance()
        name = chance.choice(NAMES)
        machine.submit(f"{name} += {chance.choice([0, 4096])}")
        machine.submit(f"x = load({name})", core=1)
        machine.submit(f"l = vma_lock({name})")
        if machine.submit("write_lock(l)").outcome.error is None:
            machine.submit(f"munmap({name}, 4K)", core=1)
            machine.submit("unlock(l)")
            machine.advance()
        machine.run_lines([(core, f"{name} = mmap(NULL, 1G, {RW})") for core in (2, 0, 1)])


@pytest.mark.parametrize(
    "seed", [*range(4), *(pytest.param(seed, marks=pytest.mark.long) for seed in range(4, 80))]
)
def test_the_scenario_of_random_console_use_does_the_same(seed):
    design = "global" if seed % 4 == 3 else "superblocks"
    with Machine(MachineConfig(cores=3 + seed % 2, seed=seed, design=design)) as typed:
        use_the_console(typed, seed)
        text = Transcript(typed).write(MachineConfig())
        scenario = load_scenario(text.encode(), "console.yaml")
        with Machine(scenario.machine) as rerun:
            verdicts = list(run_scenario(scenario, rerun))
            assert [v for v in verdicts if v.problem or v.violations or v.note] == [], text
            assert endings(rerun) == endings(typed), text
            assert rerun.names == typed.names, text
            assert kernels_own(rerun.snapshot()) == kernels_own(typed.snapshot())


@pytest.mark.long
@pytest.mark.parametrize("name", [e.name for e in list_examples() if e.name != "many-mappings"])
def test_every_example_comes_back_from_its_calls(server, name):
    machine = server.example(name)
    machine.wait()
    steps = machine.finish()["steps"]
    again = server.open("again.yaml", text_of(machine.get("/scenario")))
    status = again.finish()
    assert status["program"]["failed"] <= bool(machine.status()["failure"])
    assert again.state(step=status["steps"]) == machine.state(step=steps)
    again.delete()
    machine.delete()


@pytest.mark.long
def test_every_lesson_can_be_edited(server):
    for lesson in ok(server.http.get("/api/course"))["lessons"]:
        machine = Remote(server, ok(server.http.post(f"/api/lessons/{lesson['name']}/run")))
        found = review(server, text_of(machine.get("/scenario/opened")))
        machine.delete()
        assert (found["problems"], found["outline"]["solutions"]) == ([], lesson["tasks"])


def test_it_reads_as_a_person_would_write_it(server):
    machine = server.create(cores=2, fit="best")
    machine.value("#define SIZE 8K")
    machine.value(f"a = mmap(NULL, SIZE, {RW})")
    machine.value("store(a, 7)", core=1)
    machine.value("store(a + 8, a)")
    machine.value("load(a)")
    machine.value("load(a + 8)")
    ok(machine.post("/calls", do="load(a - 4K)"))
    machine.hold("munmap(a, SIZE)")
    machine.advance(probe="shootdown_begin", core=0)
    machine.value(f"b = mmap(NULL, 4K, {RW})", core=1)
    machine.finish()
    assert (
        text_of(machine.get("/scenario"))
        == f"""\
version: 1
title: From the console
machine: {{cores: 2, fit: best}}
steps:
  - do: '#define SIZE 8K'
  - do: a = mmap(NULL, SIZE, {RW})
  - core: 1
    do: store(a, 7)
  - do: store(a + 8, a)
  - do: load(a)
    expect: 7
  - do: load(a + 8)
    expect: a
  - do: load(a - 4K)
    expect: SIGSEGV
  - together:
      - {{core: 0, do: "munmap(a, SIZE)"}}
      - {{core: 1, do: "b = mmap(NULL, 4K, {RW})"}}
    schedule:
      - {{core: 0, until: shootdown_begin}}
      - {{core: 1}}
"""
    )
    machine.delete()


@pytest.mark.long
def test_an_application_travels_inside_the_file(server, tmp_path):
    app = ok(server.http.post("/api/apps", json={"name": "twice.c", "source": APP}))["app"]
    machine = server.create(app=app)
    machine.value("twice(-21)")
    text = text_of(machine.get("/scenario"))
    machine.delete()
    assert "expect: -42" in text
    (file := tmp_path / "console.yaml").write_text(text)
    assert pagewalk("run", str(file)).returncode == 0
    broken = text.replace("2 * n", "2 * m")
    (problem,) = review(server, broken)["problems"]
    assert "2 * m" in broken.splitlines()[problem["line"] - 1]


def test_what_it_cannot_repeat_is_said(server, machine):
    assert "no call yet" in refused(machine.get("/scenario"), 400)
    assert "not opened with a scenario" in refused(machine.get("/scenario/opened"), 400)
    machine.hold("malloc(8)")
    assert text_of(machine.get("/scenario")).startswith("# Note: The last calls had not ended.")
    machine.finish()
    ok(machine.post("/workload", name="clear"))
    ok(machine.post("/pause"))
    text = text_of(machine.get("/scenario"))
    assert text.startswith("# Note: It ends where the cores began to run freely")
    assert review(server, text, "rehearse")["problems"] == []


def test_an_opened_scenario_keeps_its_words(server):
    written = "# mine\ntitle: Caf\u00e9\nsteps:\n- {do: a = malloc(8), say: \u201cSmall\u201d}\n"
    machine = server.open("My file.yml", written.encode("cp1252"))
    machine.finish()
    machine.value("free(a)")
    assert text_of(machine.get("/scenario/opened")) == written
    scenario = load_scenario(machine.get("/scenario").content, "s")
    machine.delete()
    assert scenario.title == "Caf\u00e9"
    assert [line.say for (line,) in scenario.groups] == ["\u201cSmall\u201d", None]


def test_a_check_gives_the_place_and_opens_no_file(server, tmp_path):
    assert review(server, "steps:\n- do: load(b)".encode("utf-16"))["problems"] == [
        {
            "message": "Unknown name `b`. Bind it first, as in `b = mmap(...)`.",
            "line": 2,
            "column": 12,
        }
    ]
    (file := tmp_path / "own.c").write_text(APP)
    lab = f"tasks:\n- id: a\n  prompt: b\n  starter: {file}"
    for text in (
        f"steps: []\nmachine: {{app: {file}}}",
        f"steps: []\nmachine: {{kernel: {file}}}",
        lab,
    ):
        for what in ("check", "rehearse"):
            (problem,) = review(server, text, what)["problems"]
            assert problem["line"] == len(text.splitlines())
            assert problem["message"].endswith(("--app.", "FILE.", "--scenarios.", "kernel.elf."))
    assert "16 MiB" in refused(server.http.post("/api/scenario/check", content=b"#" * 2**25), 413)


def test_a_rehearsal_finds_what_a_run_would(server):
    text = """\
params: {pages: 2..900}
steps:
  - {do: load(0), expect: 0}
tasks:
  - id: map
    prompt: Map $pages pages.
    allow: [mmap]
    checks: [{goal: Mapped, that: mapped_bytes() == pages * 4K}]
    solution:
      steps: ["mmap(NULL, 4K, PROT_READ, MAP_PRIVATE|MAP_ANONYMOUS)"]
"""
    found = review(server, text, "rehearse")
    assert [(each["line"], each["message"][:18]) for each in found["problems"]] == [
        (3, "`load(0)` on core "),
        (10, "The solution fails"),
    ]
    mended = text.replace("expect: 0", "expect: SIGSEGV").replace(", 4K,", ", $pages * 4K,")
    found = review(server, mended, "rehearse?students=2")
    assert (found["problems"], found["students"], found["outline"]["solutions"]) == ([], 2, 1)


@pytest.mark.long
def test_a_lesson_of_a_folder_comes_with_its_code_and_without_what_it_hides(start_server, tmp_path):
    files = ROOT / "tests/course/files"
    for name in ("stride.c", "stride-solution.c"):
        (tmp_path / name).write_bytes((files / name).read_bytes())
    lab = (files / "stride.yaml").read_text()
    (tmp_path / "secret.yaml").write_text(lab)
    (tmp_path / "open.yaml").write_text(lab.replace("hidden: true", "hidden: false"))
    server = start_server("--scenarios", str(tmp_path))
    for name, solutions in (("open", 1), ("secret", 0)):
        machine = ok(server.http.post(f"/api/lessons/{name}/run"))["id"]
        text = text_of(server.http.get(f"/api/machines/{machine}/scenario/opened"))
        assert review(server, text)["outline"]["solutions"] == solutions

"""An installed copy does everything with no clone, no Node and no rebuild."""

import json
import os
import shutil
import sys
from contextlib import closing

import pytest
import serving
from installing import ROOT, build_wheel, install, run
from studying import FILES, Student

from pagewalk.guest.qemu import find_qemu

pytestmark = pytest.mark.long

SCRIPT = """
import sys, pagewalk
assert pagewalk.__file__.startswith(sys.prefix)
with pagewalk.Machine(app="lazy-squares.c") as m:
    m.call("t = make_table(1M)")
    call = m.start("square(t, 12)")
    m.step(until="app_probe")
    print(m.step("step")[0].file, call.result())
source = "#include <vector>\\nint three() { return std::vector<int>(3).size(); }"
with pagewalk.Machine(app=pagewalk.App(source, "a.cc")) as m:
    print(m.call("three()"))
    m.calls().plot("id", "probes").save("plot.svg")
"""


def from_a_wheel(folder):
    return build_wheel(folder)


def from_git(folder):
    """What is committed, which has neither the kernel nor the page."""
    return f"git+{ROOT.as_uri()}"


@pytest.fixture(scope="module", params=[from_a_wheel, from_git])
def commands(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    yield install(folder / "my env", request.param(folder))
    shutil.rmtree(folder)


@pytest.fixture
def away(commands, tmp_path, monkeypatch):
    """In another folder, with nothing on the path but that copy."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PAGEWALK_QEMU", find_qemu())
    monkeypatch.setenv("PATH", str(commands))
    monkeypatch.delenv("PYTHONPATH", raising=False)
    monkeypatch.setattr(serving, "PAGEWALK", str(commands / "pagewalk"))


@pytest.mark.usefixtures("away")
def test_it_compiles_steps_scripts_and_exports(tmp_path):
    shutil.copy(ROOT / "scenarios/own-faults.yaml", tmp_path)
    shutil.copy(ROOT / "scenarios/apps/lazy-squares.c", tmp_path)
    run("pagewalk", "run", "own-faults.yaml")
    assert run("python", "-c", SCRIPT).split()[:3] == ["lazy-squares.c", "144", "3"]
    assert "<svg" in (tmp_path / "plot.svg").read_text()
    run("pagewalk", "export", "own-faults.yaml")
    assert "<script" in (tmp_path / "own-faults.html").read_text()


@pytest.mark.usefixtures("away")
def test_it_has_the_course_and_grades_homework(tmp_path):
    shutil.copytree(FILES, "mine")
    run("pagewalk", "run", "mine/homework.yaml", "mine/stride.yaml")
    with closing(serving.Server(tmp_path, "--scenarios", "mine")) as server:
        course = serving.ok(server.http.get("/api/course"))
        shipped = {path.stem for path in (ROOT / "scenarios/lessons").glob("*.yaml")}
        assert shipped < {each["name"] for each in course["lessons"]} and not course["problems"]
        student = Student(server, "student-1")
        earned = student.solve("punch")["earned"]
        (tmp_path / "handed-in.json").write_bytes(student.submission())
    grades = run("pagewalk", "grade", "mine/homework.yaml", "handed-in.json", "--format=gradescope")
    assert json.loads(grades)["score"] == earned == 3


@pytest.mark.usefixtures("away")
def test_it_serves_the_page_with_its_python(tmp_path):
    with closing(serving.Server(tmp_path)) as server:
        built = ROOT / "server/pagewalk/assets/web"
        pyodide = [path.relative_to(built) for path in built.rglob("pyodide*/*")]
        assert {"pyodide.asm.wasm", "python_stdlib.zip"} <= {path.name for path in pyodide}
        for path in pyodide:
            assert server.http.get(f"/{path}").content == (built / path).read_bytes()
        assert "<script" in server.http.get("/").text
        assert server.http.get("/api/client.zip").content.startswith(b"PK")
        assert len(serving.ok(server.http.get("/api/scripts"))) >= 6
        assert server.example("own-faults").finish()["program"]["failed"] == 0


@pytest.mark.parametrize(
    "platform",
    ["x86_64-manylinux_2_39", "aarch64-manylinux_2_39", "aarch64-apple-darwin"],
)
@pytest.mark.parametrize("python", ["3.11", "3.13"])
def test_no_dependency_needs_a_compiler(platform, python):
    run(
        *(sys.executable, "-m", "uv", "pip", "compile", "pyproject.toml", "--extra=hub"),
        *("--extra=build", "--constraint=requirements.lock", "--only-binary=:all:"),
        *(f"--python-platform={platform}", f"--python-version={python}"),
        cwd=ROOT,
        env=os.environ | {"MACOSX_DEPLOYMENT_TARGET": "14.0"},
    )

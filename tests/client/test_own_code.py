"""Applications and builds of one's own, as docs/applications.md promises them."""

import re

import pytest

import pagewalk
from pagewalk import App, Machine
from pagewalk.guest.assets import KERNEL


def test_the_manuals_application_runs_from_a_file_and_beside_a_scenario(
    connected, pytestconfig, tmp_path, monkeypatch
):
    manual = (pytestconfig.rootpath / "docs/applications.md").read_text()
    source = re.search(r"```c\n(.*?)```", manual, re.S)[1]
    (tmp_path / "sparse.c").write_text(source, encoding="utf-16", newline="\r\n")
    scenario = "machine: {cores: 1, app: sparse.c}\nsteps: [{do: sparse(16K), expect: 2}]\n"
    (tmp_path / "sparse.yaml").write_text(scenario)
    with Machine.open(tmp_path / "sparse.yaml") as m:
        assert m.run()["passed"] == [True]
    monkeypatch.chdir(tmp_path)
    with Machine(app="sparse.c") as m:
        assert m.call("sparse(64K)") == 8
        counted = [step.args["second"] for step in m.steps() if step.title == "Count a fault"]
        assert counted == list(range(1, 9))
    with pytest.raises(pagewalk.InputError, match=r"App\(text\)"):
        Machine(app=source)


def test_a_crash_is_raised_and_rewound_on_a_copy_of_the_kernel(connected, tmp_path):
    (tmp_path / "before.elf").write_bytes(KERNEL.read_bytes())
    app = App("long peek(long* p) {\n  return *p;\n}\n")
    with Machine(app=app, kernel=tmp_path / "before.elf") as m:
        assert m.config["kernel"].startswith("before.elf@")
        a = m.map(4096, name="a")
        with m.twin(kernel=None, app=None) as twin:
            assert (twin.config["kernel"], twin.config["app"]) == (None, "none")
        with pytest.raises(pagewalk.MachineError, match=r"app\.c:2: SIGSEGV"):
            m.call("peek(0)")
        with m.rewind() as again:
            assert again.names == {"a": a} and again.load(a, core=1) == 0


def test_the_compilers_errors_come_whole(connected):
    with pytest.raises(pagewalk.CompileError, match="undeclared identifier 'x'") as raised:
        Machine(app=App("int f(void) {\n  return x;\n}\n"))
    assert [(each["line"], each["column"]) for each in raised.value.diagnostics] == [(2, 10)]
    with pytest.raises(pagewalk.InputError, match=r"no file 'missing\.elf'"):
        Machine(kernel="missing.elf")

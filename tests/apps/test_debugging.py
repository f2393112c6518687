"""gdb in an application."""

from applications import LAZY, PROGRAMS, line_of
from serving import pagewalk

from pagewalk.guest.assets import EXAMPLES

SCENARIO = EXAMPLES / "own-faults.yaml"


def batch(*commands, options, runtime):
    words = [word for command in commands for word in ("-ex", command)]
    result = pagewalk("gdb", *options, "--", "-nx", "-batch", *words, PAGEWALK_RUNTIME_DIR=runtime)
    assert "Python Exception" not in result.stderr, result.stderr
    return result.stdout + result.stderr


def test_gdb_steps_through_its_lines_and_sees_its_variables(server):
    said = batch(
        *("break fill_page", "continue", "backtrace", "next 5", "print first"),
        *("print pages_filled", "delete", "vm break app_probe", "continue", "info args"),
        options=[SCENARIO],
        runtime=str(server.runtime),
    )
    assert "Breakpoint 1, fill_page (address=0x2000000181c8, is_write=false)" in said
    assert "address = 0x2000007a1200" in said
    assert "square (squares=0x2000" in said and "page fault in" in said
    assert "Fill the page" in said
    assert "$1 = 12288\n$2 = 0\n" in said


def test_gdb_opens_at_one_of_its_probes(server):
    machine = server.example("own-faults")
    machine.finish()
    position = [step["probe"] for step in machine.steps()].index("app_probe") + 1
    options = [machine.opened["id"], "--step", str(position)]
    said = batch("frame", "print first", options=options, runtime=str(server.runtime))
    assert f"{LAZY.name}:{line_of(LAZY, 'probe(')}" in said and "$1 = 12288" in said


def test_gdb_stops_at_a_crash_with_its_frames(server):
    crashes = PROGRAMS / "crashes.c"
    said = batch(
        *("vm call divide(0)", "backtrace", "print by"),
        options=["--app", crashes],
        runtime=str(server.runtime),
    )
    assert "divided by zero" in said and "$1 = 0" in said
    assert f"crashes.c:{line_of(crashes, '// divide')}" in said

"""A crash names its line and its cause, and the machine goes on from before it."""

import pytest
from applications import PROGRAMS, line_of, machine_with
from serving import RW, refused

CRASHES = PROGRAMS / "crashes.c"


@pytest.mark.parametrize(
    ("call", "marker", "cause"),
    [
        ("peek(8)", "null", "SIGSEGV on reading 0x8"),
        ("peek(1 << 60)", "null", "no page table can map"),
        ("write_protected()", "protected", "SIGSEGV on writing to 0x2000"),
        ("fill(64)", "fill", "SIGSEGV on writing to 0x40"),
        ("divide(0)", "divide", "divided by zero"),
        ("recurse(0)", "recurse", "stack has overflowed"),
        ("jump(a)", "jump", "jumped to 0x2000"),
        ("check(6)", "check", "the assertion `value == 7` has failed"),
        ("free_twice()", "twice", "free already"),
        ("idle_handler()", "idle", "keeps returning 0"),
        ("nested_handler()", None, "a fault within a fault handler"),
        pytest.param("exhaust(40M)", "exhaust", "no frame is left", marks=pytest.mark.long),
        pytest.param("spin(1)", "spin", "The application hangs", marks=pytest.mark.long),
        ("call_for_ever(1)", "calling", "belongs in `app_workload`"),
    ],
)
@pytest.mark.long
def test_a_crash_is_explained_and_rewound(server, call, marker, cause):
    machine = machine_with(server, CRASHES, memory="32M")
    machine.value(f"a = mmap(NULL, 4K, {RW})")
    machine.value("store(a, 9)")
    assert cause in refused(machine.post("/calls", do=call, core=1), 409)
    failure = machine.status()["failure"]
    assert failure["file"] == CRASHES.name
    # A jump leaves no trace, so the line is that of the latest branch.
    lines = (
        [line_of(CRASHES, f"// {marker}") - back for back in range(1 + (marker == "jump"))]
        if marker
        else None
    )
    assert lines is None or failure["line"] in lines
    rewound = machine.rewind()
    assert rewound.value("peek(a)", core=1) == 9
    assert rewound.violations() == []
    for each in (machine, rewound):
        each.delete()

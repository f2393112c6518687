"""The lines that docs/kernel-api.md shows are run as they stand."""

import re
from pathlib import Path

import pytest

from pagewalk.guest.config import MachineConfig
from pagewalk.machine.machine import Machine

PAGE = Path(__file__).parents[2] / "docs/kernel-api.md"


@pytest.mark.parametrize("design", ["superblocks", "global"])
def test_mmap_and_munmap_by_hand(design):
    blocks = re.findall(r"```c\n(.*?)```", PAGE.read_text(), re.DOTALL)
    with Machine(MachineConfig(design=design), record=False) as machine:
        loads = []
        for block in blocks:
            for line in block.splitlines():
                assert machine.run_lines([(0, line)])[0].error is None, line
            assert machine.check() == []
            loads.append(machine.run_lines([(1, "load(a)")])[0].error)
        assert loads == [None, None, None, "SIGSEGV"]

"""Formulas against Python's arithmetic, and their facts against the kernel's own calls."""

import random

import pytest
from serving import RW

from pagewalk.course.formula import Scene, compile_formula
from pagewalk.course.observation import observe
from pagewalk.errors import InputError
from pagewalk.guest.config import MachineConfig
from pagewalk.machine.machine import Machine
from pagewalk.scenario import load_scenario
from pagewalk.scenario.runner import run_scenario
from pagewalk.wire.schema import FUNCTIONS


@pytest.fixture(scope="module")
def scene():
    rng = random.Random(7)
    kinds = ["store(a + {} * 4K, 5)", "store(a + {} * 4K, 5)", "madvise(a + {} * 4K, 8K, 4)"]
    lines = [f"a = mmap(NULL, 8M, {RW})", "madvise(a + 4M, 2M, MADV_HUGEPAGE)", "store(a + 5M, 1)"]
    lines += [rng.choice(kinds).format(rng.randrange(500, 530)) for _ in range(40)]
    lines += [f"n{k} = mincore(a + {k} * 20K + 2000K, {k * k} * 28K)" for k in range(1, 15)]
    lines += [f"p{k} = virt_to_phys(a + {500 + k} * 4K + 24)" for k in range(30)]
    scenario = load_scenario("".join(["steps:", *(f"\n- {x}" for x in lines)]).encode(), "a.yaml")
    with Machine(MachineConfig(cores=1)) as machine:
        before = observe(machine)
        assert not any(verdict.problem for verdict in run_scenario(scenario, machine))
        return Scene(observe(machine, before), dict(machine.names))


def value(text, scene):
    return compile_formula(text, scene.names, FUNCTIONS)(scene)


def test_facts_agree_with_what_the_kernel_answers(scene):
    for k in range(1, 15):
        assert (
            value(f"resident(a + {k} * 20K + 2000K, {k * k} * 28K)", scene) == scene.names[f"n{k}"]
        )
    for k in range(30):
        assert value(f"phys(a + {500 + k} * 4K + 24)", scene) == scene.names[f"p{k}"]
    assert value("page_size(a + 4M)", scene) == 2**21
    assert value("change(vmas())", scene) == 3


def test_arithmetic_and_logic_are_pythons(scene):
    rng = random.Random(1)
    shapes = ["({} + {})", "({} - {})", "({} * {})", "({} < {})", "({} == {})", "max({}, {})"]
    shapes += [
        "({} // (abs({}) + 1))",
        "({} if {} else 3)",
        "sum({} + k for k in range(2 if {} else 3))",
    ]

    def formula(depth):
        if not depth:
            return str(rng.randrange(9))
        return rng.choice(shapes).format(formula(depth - 1), formula(depth - 1))

    for text in (formula(3) for _ in range(200)):
        assert value(text.replace("//", "/"), scene) == eval(text), text


@pytest.mark.parametrize(
    "text",
    [
        "__import__('os')",
        "a.real",
        "open(1)",
        "1 / 0",
        "sum(sum(1 for j in range(1M)) for k in range(1M))",
        "resident()",
        "(" * 500 + "-" * 5000 + "1" + ")" * 500,
    ],
    ids=lambda text: text[:30],
)
def test_a_formula_from_a_stranger_does_nothing_but_compute(scene, text):
    with pytest.raises(InputError):
        value(text, scene)

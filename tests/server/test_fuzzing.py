"""Seeded nonsense from the console. The server lives, and every machine can be rewound."""

import random

import pytest
from serving import RW, ok

from pagewalk.wire.schema import CONSTANTS, FUNCTIONS

QUICK_SEEDS, LONG_SEEDS, CALLS = (0, 3), 200, 200
SEEDS = [
    pytest.param(seed, marks=[] if seed in QUICK_SEEDS else [pytest.mark.long])
    for seed in range(LONG_SEEDS)
]
LINEAR = 0x4000_0000_0000
WILD = [0, 1, 8, 4095, 2**21, 2**47, 2**63, -1, -4096, 0xDEAD0000, LINEAR, LINEAR + 2**39 - 4]
# So that the calls get past their first checks.
COMMON = ["mmap", "reserve_range", "new_vma", "vma_lock", "write_lock", "insert", "frames_alloc"]


class Fuzzer:
    """Passes earlier results on, mostly where their type fits."""

    def __init__(self, machine, seed):
        self.machine, self.chance = machine, random.Random(seed)
        self.raw_stores = self.chance.choice([0, 0.02, 0.06])
        self.values = {
            "address": [machine.value(f"mmap(NULL, 16K, {RW}|MAP_POPULATE)")],
            "size": [4096, 4096, 8192, 16384, 100, 2**21, 2**30],
            "number": [0, 0, 1, 2, 9],
            "lock_handle": [CONSTANTS["LOCK_HANDLE_BASE"]],
            "frame": [0x800000],
        }
        self.locks = []

    def act(self):
        """Gives the reply."""
        chance, machine = self.chance, self.machine
        core, roll = chance.randrange(machine.opened["config"]["cores"]), chance.random()
        if roll < self.raw_stores:
            return self.call("store", [self.kernel_word(), self.value("value")], core)
        if roll < 0.2:
            detail = chance.choice(["atomic", "phase", "call", "call"])
            return machine.post("/advance", detail=detail, core=chance.choice([None, None, core]))
        if roll < 0.3 and self.locks:
            lock, holder = self.locks.pop(chance.randrange(len(self.locks)))
            return self.call("unlock", [lock], holder)
        name = chance.choice([*FUNCTIONS, *COMMON, "set_pte", "store"])
        args = [self.argument(name, parameter) for parameter in FUNCTIONS[name].parameters]
        if name in ("read_lock", "write_lock"):
            self.locks.append((args[0], core))
        return self.call(name, args, core)

    def call(self, name, args, core):
        line = f"{name}({', '.join(hex(arg % 2**64) for arg in args)})"
        reply = self.machine.post("/calls", do=line, core=core, hold=self.chance.random() < 0.1)
        returns = FUNCTIONS[name].returns
        if returns not in ("size", "number") and (value := reply.json().get("value")):
            self.values.setdefault(returns, []).append(int(value, 16))
        return reply

    def argument(self, function, parameter):
        chance = self.chance
        if chance.random() < 0.08:
            return self.value("value")
        if parameter.default is not None and chance.random() < 0.8:
            return parameter.default
        if parameter.choices == "PTE_":
            frame = chance.choice([self.value("frame"), self.value("address") - LINEAR])
            return chance.choice([0, frame & ~0xFFF | chance.choice([1, 3, 3, 0x83])])
        if parameter.choices:
            fitting = [v for name, v in CONSTANTS.items() if name.startswith(parameter.choices)]
            usual = {"MAP_": 0x22, "PROT_": 3}.get(parameter.choices, 0)
            return usual | (chance.choice(fitting) if not usual or chance.random() < 0.4 else 0)
        if (function, parameter.name) == ("mmap", "addr") and chance.random() < 0.6:
            return 0
        return self.value(parameter.type)

    def value(self, kind):
        everything = [value for values in self.values.values() for value in values]
        value = self.chance.choice(self.values.get(kind, everything + WILD)[-30:])
        return value + (self.chance.choice([0, 0, 0, 4096]) if kind == "address" else 0)

    def kernel_word(self):
        """An address in a node, in a page table, or anywhere in the kernel's part of RAM."""
        chance = self.chance
        entities = self.machine.state(step=self.machine.status()["steps"])["entities"]
        node, entry = (int(chance.choice(list(entities[each])), 16) for each in ("node", "pte"))
        return chance.choice(
            [
                node + 8 * chance.randrange(8),
                node + 8 * chance.randrange(8),
                LINEAR + entry,
                LINEAR + 8 * chance.randrange(2**17, 2**20),
            ]
        )


def assert_can_be_rewound(machine, status):
    branch = machine.branch(status["last_good_step"])
    rewound = branch.status()
    assert (rewound["failure"], rewound["deadlock"], rewound["last_good_step"]) == (None,) * 3
    assert branch.compare(machine, with_step=rewound["steps"])["differences"] == []
    if not rewound["held"]:
        assert branch.violations() == []
    return branch


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.long
def test_every_machine_that_fuzzing_corrupts_can_be_rewound(server, seed):
    design = "global" if seed % 4 == 3 else "superblocks"
    app = "guard-pages" if seed % 5 == 4 else "none"
    fuzzer = Fuzzer(server.create(cores=3, memory="32M", seed=seed, design=design, app=app), seed)
    for turn in range(CALLS):
        machine = fuzzer.machine
        reply = fuzzer.act()
        assert reply.status_code in (200, 202, 409), reply.text
        status = machine.status()
        assert reply.status_code != 409 or status["failure"]
        if turn % 20 == 0 and status["activity"] == "idle" and status["last_good_step"] is None:
            assert machine.violations() == [], "without a raw store, no call may break the kernel"
        if (
            status["failure"]
            or status["deadlock"]
            or (turn % 50 == 49 and status["last_good_step"])
        ):
            fuzzer.machine = assert_can_be_rewound(machine, status)
            ok(machine.delete())
    ok(fuzzer.machine.delete())
    assert ok(server.http.get("/api/health")) == {"ok": True}

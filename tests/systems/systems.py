"""Reads a disk's image as docs/storage.md lays it out, and runs workloads to their end."""

import struct
import time

from kernel_view import PAGE, assert_sound

from pagewalk.wire.schema import WORD_MASK


def files_on(disk):
    """The bytes of each file, by its name."""
    listing = disk.read(0, PAGE)
    assert struct.unpack_from("<8sQ", listing) == (b"pagewalk", 1)
    lines = struct.iter_unpack("<16sQQ", listing[16 : 16 + 32 * 32])
    return {
        name.rstrip(b"\0").decode(): disk.read(first * PAGE, blocks * PAGE)
        for name, first, blocks in lines
        if blocks
    }


def word_in(data, offset):
    return struct.unpack_from("<Q", data, offset)[0]


def records_in(data, page=0, low=0, high=2**64):
    """Those of the B+tree in a file, by a descent that checks each node's bounds."""
    count, height, _, _, *body = struct.unpack_from("<512Q", data, page * PAGE)
    keys = body[:count]
    assert keys == sorted(set(keys))
    assert all(low <= key < high for key in keys)
    if height == 1:
        return list(zip(keys, body[31::15], strict=False))
    children = zip(body[254:], keys, [*keys[1:], high], strict=False)
    return [record for child in children for record in records_in(data, *child)]


def scramble(seed, number):
    bits = seed * 0xD134_2543_DE82_EF95 + number * 0x9E37_79B9_7F4A_7C15 & WORD_MASK
    bits = (bits ^ bits >> 30) * 0xBF58_476D_1CE4_E5B9 & WORD_MASK
    bits = (bits ^ bits >> 27) * 0x94D0_49BB_1331_11EB & WORD_MASK
    return bits ^ bits >> 31


def run_to_end(guest, workload, count):
    """Gives each tally, summed over the cores."""
    guest.start_workload(workload, count)
    while (summary := guest.summary()).running:
        time.sleep(0.02)
    guest.pause_workload()
    assert_sound(guest)
    guest.steps.clear()
    names = ("calls", "surprises", "out_of_memory", "shootdowns")
    return {name: sum(summary.state.column(f"tally.{name}").values()) for name in names}


def cost_of(console, line, core=0):
    console.run(line, core)
    return console.guest.progress.endings[-1].tally


def reason(console):
    return console.guest.progress.endings[-1].reason

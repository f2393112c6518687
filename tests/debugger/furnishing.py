"""Lines of the call language that leave something in every system, and where to damage it."""

from collections import defaultdict

import pytest
from kernel_view import LINEAR

from pagewalk.walker.exhibits import exhibits
from pagewalk.walker.systems.snapshots import views
from pagewalk.walker.systems.vmcache import frame_of, vmcache
from pagewalk.wire.schema import HEAPS

ALLOCATORS = [heap for heap in HEAPS if heap not in ("pools", "app")]
READ_WRITE = "PROT_READ|PROT_WRITE"
KEYS = [50, 20, 80, 10, 60, 30, 90, 40, 70, 15, 55, 25, 85, 35, 65, 45]

FILES = [
    'data = open("data", 32K)',
    f"shared = mmap(NULL, 16K, {READ_WRITE}, MAP_SHARED, data, 8K)",
    f"private = mmap(NULL, 16K, {READ_WRITE}, MAP_PRIVATE, data, 0)",
    *("load(shared + 8K)", "store(shared, 7)", "load(private)", "load(private + 8K)"),
    "load(shared + 4K)",
]
VMCACHE = [
    'db = open("db", 128K)',
    "base = vmcache_create(db, 12)",
    "btree_open(4)",
    *(f"btree_insert({key}, {key + 1})" for key in KEYS),
    *("vmcache_resize(20, 8K)", "vmcache_read(20)", "vmcache_fix_shared(1)"),
]
EXMAP = [
    "surface = exmap_create(64K, 10)",
    *("exmap_alloc(surface, 12K, 0)", "exmap_alloc(surface + 32K, 8K, 1)"),
    "exmap_free(surface + 4K, 4K, 1)",
]
SNAPSHOTS = [
    "region = region_create(16K, SNAPSHOT_PARALLEL)",
    *("region_add(region, 5)", "region_add(region + 4K, 6)", "first = snapshot_create()"),
    *("region_add(region, 1)", "second = snapshot_create()", "region_add(region + 12K, 1)"),
]
HEAP = [
    *("a = malloc(24)", "b = malloc(24)", "c = malloc(700)", "d = malloc(24)", "e = malloc(20000)"),
    *("f = aligned_alloc(256, 100)", "free(b)", "free(c)"),
]
EVERYTHING = [*FILES, *VMCACHE, *EXMAP, *SNAPSHOTS, *HEAP]

# How the names of the fields begin that the invariants speak of. The agent survives their damage.
OF_HEAPS = ("heap_row", "boot", "buddy", "tlsf", "tiny", "mi_")
CHECKED = (
    *("cached_page", "page_cache.misses", "file_mapping.shared", "vmcache_", "vmcache.used"),
    *("exmap.pool", "exmap_interface.free", "shared_frame", *OF_HEAPS),
)


def settings(heap="tlsf"):
    size = "16M" if heap == "mimalloc" else "4M"
    machine = {"cores": 2, "memory": "48M", "disk": "1M", "resident_limit": 3}
    return machine | {"heap": heap, "heap_size": size}


def quick_only(quick, values):
    return [
        each if each == quick else pytest.param(each, marks=pytest.mark.long) for each in values
    ]


def system_targets(kernel, of=CHECKED):
    """Groups of words by their physical addresses, and some pointers to records."""
    groups, pointers = defaultdict(list), []
    for exhibit in exhibits(kernel):
        first, (keys, columns) = kernel.physical_of_pointer(exhibit.first), exhibit.read()
        in_use = [key for key, *words in zip(keys, *columns, strict=True) if any(words)]
        for key in in_use[:40]:
            record = first + (key - exhibit.first_key) // exhibit.key_step * exhibit.stride
            pointers.append(LINEAR + record)
            for index, field in enumerate(exhibit.fields):
                if field.name.startswith(of):
                    groups[exhibit.entity].append(record + 8 * index & -8)
    if of != OF_HEAPS:
        nodes = [frame_of(kernel, vmcache(kernel), page) for page in range(4)]
        groups["nodes"] = [node + 8 * word for node in nodes for word in range(8)]
        groups["entries"] = [each.slot for view in views(kernel) for each in view.entries.values()]
    return list(groups.values()), pointers

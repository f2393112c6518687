"""How many bytes of machine code a heap allocator has, by the symbols of the kernel that ran it."""

import io

from elftools.elf.elffile import ELFFile
from elftools.elf.sections import SymbolTableSection

from pagewalk.builds.build import Build

# As the compiler spells the names within these namespaces and classes.
_POOLS = ("3vms5Pools", "3vms8HeapPage", "3vms9HeapPages")
_ONLY_FOR_WATCHING = ("13for_each_free", "D1Ev", "D2Ev")  # the invariants' walk, and destructors


def code_size(build: Build, heap: str) -> int | None:
    """Without what they share, which for the pools is the kernel's mmap and frame allocator."""
    image = ELFFile(io.BytesIO(build.image))
    if heap == "app":
        text = image.get_section_by_name(".application.text")
        return int(text["sh_size"]) if text else None
    table = image.get_section_by_name(".symtab")
    if not isinstance(table, SymbolTableSection):
        return None
    scopes = _POOLS if heap == "pools" else (f"4apps5heaps{len(heap)}{heap}",)
    sizes = {
        symbol["st_value"]: symbol["st_size"]
        for symbol in table.iter_symbols()
        if symbol["st_info"]["type"] == "STT_FUNC"
        and symbol.name.removeprefix("_ZN").removeprefix("K").startswith(scopes)
        and not any(part in symbol.name for part in _ONLY_FOR_WATCHING)
    }
    return sum(sizes.values()) or None

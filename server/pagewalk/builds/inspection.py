"""Reads an application's functions, probes and lines from the image that it was linked into."""

import io
import re
from collections.abc import Iterator
from itertools import takewhile
from typing import Any, NamedTuple

from elftools.elf.elffile import ELFFile

from pagewalk.builds.application import Application, CompileError, Diagnostic, Source, Spec
from pagewalk.builds.diagnostics import from_compiler, spell
from pagewalk.wire.schema import CONSTANTS, FUNCTIONS, SYSTEM_CALLS, Function, Parameter

GROUP = "Your application"
HOOK = re.compile(
    "app_(mmap|munmap|mprotect|madvise|mremap|mincore|malloc|free|place|workload|heap_init|evict)",
    re.ASCII,
)

Die = Any  # one of pyelftools's debugging information entries

_MOST_PARAMETERS = 6
_TYPE_OF_TYPEDEF = {
    "size_t": "size",
    "phys_t": "frame",
    "pte_t": "pte",
    "lock_t": "lock_handle",
    "vma_t": "node",
    "uintptr_t": "address",
    "uint64_t": "value",
}
_SEE_THROUGH = (
    "DW_TAG_typedef",
    "DW_TAG_const_type",
    "DW_TAG_volatile_type",
    "DW_TAG_restrict_type",
    "DW_TAG_enumeration_type",
)
_POINTERS = ("DW_TAG_pointer_type", "DW_TAG_reference_type")
_SIGNED_ENCODINGS = (5, 6)  # DW_ATE_signed and DW_ATE_signed_char
_FLOAT_ENCODINGS = (3, 4)
_PLACEHOLDER = re.compile(r"\{(\w*)\}")
_PLACEHOLDER_TYPES = ("address", "size", "frame", "pte", "number", "value")
_ARGUMENTS = ("first", "second", "third")


class Scalar(NamedTuple):
    """What fits a register. `void` has no bits."""

    wire_type: str
    bits: int
    is_signed: bool = False
    is_pointer: bool = False


def inspect(image: bytes, source: Source, warnings: str) -> Application:
    """Raises CompileError for a probe that cannot be shown."""
    elf = ELFFile(io.BytesIO(image))
    dwarf = elf.get_dwarf_info()
    *_, unit = dwarf.iter_CUs()  # it is linked last
    is_own = _name(unit.get_top_DIE()) == source.name  # a file without code has none
    lines = list(_lines(dwarf.line_program_for_CU(unit), source)) if is_own else []
    functions: dict[str, Function] = {}
    specs: dict[str, Spec] = {}
    hooks, notes = [], []
    for die in _definitions(unit, source) if is_own else ():
        name, line = _name(die), die.attributes["DW_AT_decl_line"].value
        if HOOK.fullmatch(name) and "DW_AT_linkage_name" not in die.attributes:
            hooks.append(name)
        elif flaw := _flaw(die, name, functions):
            notes.append(Diagnostic("warning", line, None, f"`{name}` {flaw}"))
        else:
            functions[name] = _function(die, name)
            specs[name] = _spec(functions[name], _comment_above(line, source))
    section = elf.get_section_by_name(".application.probes")
    probes = _probes(section.data() if section else b"", source)
    return Application(
        source,
        functions,
        specs,
        probes,
        hooks,
        sorted(lines, key=lambda run: (run[0], bool(run[1]))),
        warnings + spell(notes, source),
        from_compiler(warnings, source) + notes,
    )


def _name(die: Die) -> str:
    attribute = die.attributes.get("DW_AT_name")
    return str(attribute.value.decode(errors="replace")) if attribute else ""


def _file_number(program: Any, source: Source) -> int | None:
    """They count from 1 before DWARF 5."""
    first = int(program["version"] < 5)
    names = [entry.name for entry in program["file_entry"]]
    return names.index(source.name.encode()) + first if source.name.encode() in names else None


def _lines(program: Any, source: Source) -> Iterator[tuple[int, int]]:
    own = _file_number(program, source)
    for entry in program.get_entries():
        if (state := entry.state) and (state.line or state.end_sequence):
            yield state.address, state.line if state.file == own and not state.end_sequence else 0


def _definitions(unit: Any, source: Source) -> Iterator[Die]:
    """The functions that are not static, in no class or namespace, and no templates."""
    own = _file_number(unit.dwarfinfo.line_program_for_CU(unit), source)
    for die in unit.get_top_DIE().iter_children():
        has = die.attributes
        if (
            die.tag == "DW_TAG_subprogram"
            and {"DW_AT_low_pc", "DW_AT_external", "DW_AT_decl_file"} <= has.keys()
            and has["DW_AT_decl_file"].value == own
            and _name(die).isidentifier()
        ):
            yield die


def _scalar(die: Die) -> Scalar | None:
    wire_type = None
    while "DW_AT_type" in die.attributes:
        die = die.get_DIE_from_attribute("DW_AT_type")
        wire_type = wire_type or _TYPE_OF_TYPEDEF.get(_name(die))
        if die.tag in _POINTERS:
            return Scalar("address", 64, is_pointer=True)
        if die.tag == "DW_TAG_base_type":
            encoding = die.attributes["DW_AT_encoding"].value
            bits = 8 * die.attributes["DW_AT_byte_size"].value
            fits = bits <= 64 and encoding not in _FLOAT_ENCODINGS
            is_signed = encoding in _SIGNED_ENCODINGS
            return Scalar(wire_type or "number", bits, is_signed) if fits else None
        if die.tag not in _SEE_THROUGH:
            return None
    return Scalar("number", 0)


def _parameters(die: Die) -> list[Die]:
    return [child for child in die.iter_children() if child.tag == "DW_TAG_formal_parameter"]


def _flaw(die: Die, name: str, others: dict[str, Function]) -> str | None:
    if HOOK.fullmatch(name):
        return "is no hook, as it differs from its declaration in <pagewalk.h>."
    if name in others or name in FUNCTIONS.keys() - SYSTEM_CALLS or name in CONSTANTS:
        return "cannot be called from outside: the name is in use. Rename it, or make it static."
    parameters = _parameters(die)
    if len(parameters) > _MOST_PARAMETERS or None in map(_scalar, [die, *parameters]):
        return (
            "cannot be called from outside, which needs up to six integers or pointers, and such "
            "a result. Make it static if that is as meant."
        )
    return None


def _function(die: Die, name: str) -> Function:
    result = _scalar(die) or Scalar("number", 0)
    parameters = tuple(
        Parameter(_name(each) or f"argument{index}", scalar.wire_type, None, None)
        for index, each in enumerate(_parameters(die), 1)
        if (scalar := _scalar(each))
    )
    # As `Entry` in agent/application/entry.cc.
    address = die.attributes["DW_AT_low_pc"].value & 0xFFFF_FFFF
    entry = address | result.bits << 32 | result.is_signed << 40 | result.is_pointer << 48
    return Function(len(FUNCTIONS), name, parameters, result.wire_type, peeks=False, entry=entry)


def _spec(function: Function, about: str) -> Spec:
    return {
        "group": GROUP,
        "about": about or f"Calls {function.name} in the application.",
        "returns": function.returns,
        "params": [{"name": each.name, "type": each.type} for each in function.parameters],
    }


def _comment_above(line: int, source: Source) -> str:
    above = (text.strip() for text in reversed(source.text.split("\n")[: line - 1]))
    comment = list(takewhile(lambda text: text.startswith(("//", "/*", "* ", "*/")), above))
    return " ".join(" ".join(text.strip("/*").split()) for text in reversed(comment)).strip()


def _probes(section: bytes, source: Source) -> dict[int, Spec]:
    texts: dict[int, str] = {}
    for number, text in re.findall(r"(\d{1,9}) ([^\0]*)", section.decode(errors="replace")):
        if texts.setdefault(int(number), text) != text:
            raise _refusal(source, int(number), "A line has room for one probe. Move the other.")
    return {line: _probe(text, line, source) for line, text in texts.items()}


def _probe(text: str, line: int, source: Source) -> Spec:
    kinds = [kind or "value" for kind in _PLACEHOLDER.findall(text)]
    if len(kinds) > len(_ARGUMENTS) or not set(kinds) <= set(_PLACEHOLDER_TYPES):
        choices = ", ".join(f"{{{kind}}}" for kind in _PLACEHOLDER_TYPES)
        raise _refusal(source, line, f"A probe's text may have up to three of {choices}.")
    names = iter(_ARGUMENTS)
    whole = _PLACEHOLDER.sub(lambda _: f"{{{next(names)}}}", text).strip()
    title, colon, caption = whole.partition(": ")
    if "{" in title or not title:
        title, caption = "The application's probe", whole
    elif not colon:
        caption = f"Core {{core}} has come to line {line} of {source.name}."
    words = {"title": title, "caption": caption, "plain_title": title, "plain": caption}
    arguments = [
        {"name": name, "type": kind} for name, kind in zip(_ARGUMENTS, kinds, strict=False)
    ]
    return {"level": "phase", "args": arguments, **words}


def _refusal(source: Source, line: int, message: str) -> CompileError:
    found = [Diagnostic("error", line, None, message)]
    return CompileError(source.name, spell(found, source), found)

"""The `vm` commands. A function's docstring is its help, and begins with its usage."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from inspect import cleandoc

import gdb

from pagewalk.gdb_helpers import probes, relay
from pagewalk.gdb_helpers.arguments import page_names, suggestion
from pagewalk.gdb_helpers.output import paint, sentence, show, table
from pagewalk.gdb_helpers.views import (
    buckets,
    check,
    cores,
    exmap,
    files,
    frames,
    heap,
    paging,
    snapshots,
    space,
    vmcache,
)
from pagewalk.walker import UnreadableError
from pagewalk.wire.generated import CALLS, CONSTANTS, PROBES

View = Callable[[str], Iterable[str]]


def _break(text: str) -> Iterable[str]:
    """vm break PROBE: stop before a step, wherever it stands.

    Sets an ordinary breakpoint at each of the probe's lines. `vm probes` lists the
    names. A condition may follow: vm break tree_rotate if node.size == 8192
    """
    match = re.fullmatch(r"(?:Probe::)?(\S+)(?:\s+if\b\s*(.+))?", text)
    if match is None:
        raise gdb.GdbError("Usage: vm break PROBE [if CONDITION]. `vm probes` lists the names.")
    name, wanted = match.groups()
    for site in probes.sites_of(name):
        tests = [f"{site.choice} == Probe::{name}"] if site.choice else []
        if wanted:
            tests.append(f"({wanted})" if tests else wanted)
        condition = f" if {' && '.join(tests)}" if tests else ""
        gdb.execute(f"break {probes.location(site)}{condition}")
    return ()


def _probes(text: str) -> Iterator[str]:
    """vm probes [WORD]: the steps that `vm break` knows.

    With a word, those whose name or title has it, and their lines.
    """
    sites = probes.all_sites()
    titles = {name: PROBES[name]["title"] for name in PROBES if name in sites}
    if not text:
        yield from table(("Probe", "Step"), titles.items())
        return
    found = [name for name, title in titles.items() if text.lower() in f"{name} {title}".lower()]
    if not found:
        raise gdb.GdbError(f"No probe has {text} in its name or title.{suggestion(text, titles)}")
    for name in found:
        yield f"{paint(name, 'bold')}: {titles[name]}"
        yield from (f"  {site}" for site in sites[name])


def _call(text: str) -> Iterator[str]:
    """vm call [core N:] LINE: make a call as on the page, and continue.

    For example: vm call core 1: a = mmap(NULL, 16K, PROT_READ, MAP_PRIVATE|MAP_ANON)
    It runs on core 0 unless told otherwise, and stops at your breakpoints.
    """
    match = re.fullmatch(r"(?:core\s*([0-9]{1,9})\s*:\s*)?(.*)", text, re.DOTALL)
    if match is None or not match[2]:
        raise gdb.GdbError("Usage: vm call [core N:] LINE, such as `vm call a = malloc(100)`.")
    answer = relay.ask("call", do=match[2], core=int(match[1] or 0))
    if answer.get("queued"):
        gdb.execute("continue")
    else:
        yield answer["value"]


def _run(_: str) -> Iterable[str]:
    """vm run: let every held call go on, and continue.

    A plain `continue` leaves the calls that the page holds where they are. In a
    scenario, its remaining steps run too.
    """
    relay.ask("run")
    gdb.execute("continue")
    return ()


_VIEWS: tuple[View, ...] = (
    space.superblocks,
    buckets.bucket,
    space.vma,
    paging.walk,
    frames.frame,
    frames.llfree,
    heap.heap,
    files.files,
    vmcache.vmcache,
    exmap.exmap,
    snapshots.snapshots,
    cores.locks,
    cores.cores,
    check.check,
    _break,
    _probes,
    _call,
    _run,
)
_COMPLETIONS: dict[View, Callable[[], Iterable[str]]] = {
    buckets.bucket: lambda: ("all", "outside"),
    **dict.fromkeys(
        (heap.heap, files.files, vmcache.vmcache, exmap.exmap, snapshots.snapshots),
        lambda: ("all",),
    ),
    space.vma: page_names,
    paging.walk: page_names,
    _break: probes.all_sites,
    _probes: probes.all_sites,
    _call: lambda: (*CALLS, *CONSTANTS, *page_names()),
}


def _help(view: View) -> tuple[str, str, str]:
    """Its usage, what it does, and more."""
    first, _, more = cleandoc(view.__doc__ or "").partition("\n")
    usage, _, summary = first.rpartition(": ")
    return usage, summary.rstrip("."), more


class _Command(gdb.Command):
    def __init__(self, view: View) -> None:
        self._view = view
        self._usage, summary, more = _help(view)
        self.__doc__ = f"{summary[0].upper()}{summary[1:]}.\nUsage: {self._usage}\n{more}".strip()
        super().__init__(" ".join(self._usage.split()[:2]), gdb.COMMAND_USER)

    def invoke(self, argument: str, from_tty: bool) -> None:
        self.dont_repeat()
        text, parameters = argument.strip(), self._usage.split()[2:]
        is_missing = not text and parameters and not parameters[0].startswith("[")
        if (text and not parameters) or is_missing:
            raise gdb.GdbError(f"Usage: {self._usage}")
        try:
            show(self._view(text), from_tty=from_tty)
        except (gdb.error, UnreadableError) as error:
            raise gdb.GdbError(str(error)) from None

    def complete(self, text: str, word: str | None) -> list[str]:
        try:
            known = _COMPLETIONS.get(self._view, tuple)()
        except (gdb.error, gdb.GdbError):
            return []
        return [name for name in known if name.startswith(word or "")]


class _Vm(gdb.Command):
    """Look at the virtual memory subsystem. `vm` alone lists what there is."""

    def __init__(self) -> None:
        super().__init__("vm", gdb.COMMAND_USER, gdb.COMPLETE_NONE, prefix=True)

    def invoke(self, argument: str, from_tty: bool) -> None:
        if words := argument.split():
            names = [_help(view)[0].split()[1] for view in _VIEWS]
            hint = suggestion(words[0], names) or " `vm` lists them."
            raise gdb.GdbError(f"There is no command `vm {words[0]}`.{hint}")
        show(_overview(), from_tty=from_tty)


def _overview() -> Iterator[str]:
    yield from table(
        ("", ""), ((paint(usage, "bold"), does) for usage, does, _ in map(_help, _VIEWS))
    )
    yield ""
    yield from sentence(
        "ADDR is any expression, and may use the page's names and sizes: vm walk a + 4K. "
        "To print, watch or set: $vma(ADDR), $pte(ADDR[, LEVEL]), $node(KEY), $entry(PHYSICAL), "
        "$superblock(N), $bucket(N), $space(), $systems(), $vmcache_page(N), $btree_node(N), "
        "$heap_allocator(). `help vm COMMAND` says more."
    )


def install() -> None:
    _Vm()
    for view in _VIEWS:
        _Command(view)

"""Keeps `step` within the subsystem, and lets a held call reach the end of `finish` or `until`."""

from __future__ import annotations

import gdb

from pagewalk.gdb_helpers import hooks, relay
from pagewalk.gdb_helpers.stops import selected_core

# Not core.cc, calls.cc, system_calls.cc or function_ref.h, through which the subsystem is entered.
_SKIPPED = (
    "-gfile agent/[!cs]*.cc",
    "-gfile agent/s[!y]*.cc",
    "-gfile agent/chooser.cc",
    "-gfile agent/*.h",
    "-gfile agent/inspect/*",
    "-gfile agent/application/crossing.h",
    "-function agent::application::leave",
    "-rfunction ^agent::.*::changed_by",
    "-function vms::original_calls",
    "-gfile guest/platform/[!f]*.h",
    "-gfile guest/platform/*/*",
    "-gfile libcxx/include/*",
    "-gfile libcxx/include/*/*",
    "-rfunction ^platform::",
)


def _release_selected_core() -> None:
    if relay.is_attached() and (core := selected_core()) is not None:
        relay.ask("release", core=core)


def install() -> None:
    for skipped in _SKIPPED:
        gdb.execute(f"skip {skipped}", to_string=True)
    for command in ("finish", "until", "advance"):
        hooks.define(f"hook-{command}", _release_selected_core)

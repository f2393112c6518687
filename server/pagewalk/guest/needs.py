"""What a machine's keys and workloads need beyond themselves. Each check raises InputError."""

from collections.abc import Callable

from pagewalk.builds.build import Build
from pagewalk.errors import InputError
from pagewalk.guest.config import MachineConfig
from pagewalk.osv.boot import Osv
from pagewalk.wire.state import State

_HOOKS_OF_KEYS = {"heap": ("app_malloc", "app_free"), "eviction": ("app_evict",)}


def _hooks(build: Build) -> list[str]:
    return build.application.hooks if build.application else []


def check_machine(config: MachineConfig, build: Build, osv: Osv | None) -> None:
    for key, hooks in _HOOKS_OF_KEYS.items():
        if getattr(config, key) == "app" and not set(hooks) <= set(_hooks(build)):
            wanted = " and ".join(f"`{hook}`" for hook in hooks)
            raise InputError(f"`{key}: app` needs an application that defines {wanted}.")
    if osv and config.disk:
        raise InputError("Inside OSv a machine has no `disk`, since the devices are OSv's.")
    if osv and osv.launch and config.heap != "pools":
        raise InputError("A program inside OSv has the pools as its heap. Leave out `heap`.")


def check_workload(name: str, build: Build, read_state: Callable[[], State]) -> None:
    if name == "app" and "app_workload" not in _hooks(build):
        raise InputError("This workload needs an application that defines `app_workload`.")
    if name not in ("btree", "oltp-olap"):
        return
    state = read_state()
    if name == "btree" and not state.get("btree.fanout"):
        raise InputError(
            "This workload needs a B+tree. On a machine with a `disk`, call open, "
            "vmcache_create and btree_open first."
        )
    if name == "btree" and (held := state.column("vmcache_hold.page_plus_one")):
        raise InputError(
            f"A workload would wait for page {min(held.values()) - 1}. Unfix it first."
        )
    if name == "oltp-olap" and not state.get("region.size"):
        raise InputError("This workload needs a region. Call region_create first.")

"""A machine: starting and closing it, and the other machines that are made from it."""

import os
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from types import MappingProxyType
from typing import Any, Self

from pagewalk.client.applications import beside, with_uploads
from pagewalk.client.files import Source, find_file
from pagewalk.client.kernel_api import KernelCalls
from pagewalk.client.remote import Remote, Status, create
from pagewalk.client.running import Running
from pagewalk.client.server import Server, default_server
from pagewalk.client.systems import ExmapCalls, FileCalls, SnapshotCalls, VmcacheCalls
from pagewalk.errors import InputError, MachineError

KEYS_OF_A_TWIN = (
    *("design", "tunings", "fit", "superblock_size", "bugs", "app", "kernel"),
    *("resident_limit", "eviction", "heap", "heap_size"),
)
OPTIONS_OF_A_LOG = ("cores", "touch")


class Machine(KernelCalls, FileCalls, VmcacheCalls, ExmapCalls, SnapshotCalls, Running):
    """A real kernel under QEMU. It takes any `machine` key of a scenario.

    Such keys are cores, memory, design, tunings, fit, superblock_size, bugs, seed, app, kernel,
    disk, resident_limit, eviction, heap and heap_size.
    It ends with its `with` block or with the script, and needs no running server.
    """

    def __init__(self, *, server: Server | None = None, **keys: Any) -> None:
        chosen = server or default_server()
        keys = with_uploads(chosen, keys)
        self._remote, _ = create(chosen, lambda: chosen.request("POST", "api/machines", keys))

    @classmethod
    def open(cls, source: Source, *, server: Server | None = None, **options: Any) -> "Machine":
        """A machine with a scenario ready to `step` or `run`, or with a journal replayed.

        Give an example's name, a path or the text. The keys that `twin` takes replace a scenario's
        own. An strace log also takes `cores` and `touch`.
        """
        chosen = server or default_server()
        file = find_file(source, chosen)
        _refuse_other_keys("A file", options, KEYS_OF_A_TWIN + OPTIONS_OF_A_LOG)
        named = beside(file.contents) if isinstance(file.contents, Path) else {}
        options = with_uploads(chosen, named | options)
        for key in ("bugs", "tunings"):
            if not isinstance(options.get(key, ""), str | None):
                options[key] = ",".join(options[key])
        machine = cls._made_by(chosen, lambda: file.open_on(chosen, **options))
        ignored = [key for key in OPTIONS_OF_A_LOG if options.get(key)]
        if ignored and (machine.status()["program"] or {}).get("kind") != "log":
            machine.close()
            raise InputError(f"Only an strace log takes `{ignored[0]}`. Leave it out.")
        return machine

    @classmethod
    def attach(cls, machine: str, *, server: Server | None = None) -> "Machine":
        """A machine that exists already, by its id or its link. Closing it leaves it running."""
        found = re.search(r"(?:^|machine=)([0-9a-f]+)(?:&|$)", machine.strip())
        if not found:
            raise InputError(f"{machine[:100]!r} is not a machine's id, or a link to one.")
        chosen = server or (Server(machine) if "token=" in machine else default_server())
        status = chosen.request("GET", f"api/machines/{found[1]}")
        return cls._around(Remote(chosen, status, is_owned=False))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        shape = ", ".join(f"{key}={self.config[key]}" for key in ("cores", "memory", "design"))
        return f"<pagewalk.Machine {self.id}: {'closed' if self._remote.is_closed else shape}>"

    @property
    def id(self) -> str:
        """What `pagewalk gdb` and `Machine.attach` take."""
        return self._remote.id

    @property
    def config(self) -> Mapping[str, Any]:
        """Its `machine` keys, with the defaults filled in."""
        return MappingProxyType(self._remote.config)

    @property
    def cores(self) -> int:
        """How many it has."""
        return int(self.config["cores"])

    @property
    def server(self) -> Server:
        """The one that it runs on."""
        return self._remote.server

    @property
    def link(self) -> str:
        """The address of a page that shows it. It holds the token, so keep it to yourself."""
        return self.server._link(f"v=1&machine={self.id}")

    def close(self) -> None:
        """Stops it and removes its files, unless it was kept or attached to."""
        self._remote.close()

    def keep(self) -> None:
        """Leaves it running after its block and after the script, for as long as its server."""
        self._remote.keep()

    def branch(self, step: int | None = None) -> "Machine":
        """A new machine that is live at a position of this one: by default, the latest."""
        position = self._position(step)
        return self._made_by(self.server, lambda: self._remote.post("/branch", step=position))

    def rewind(self) -> "Machine":
        """After a crash, a deadlock or damage: a branch from the last step before the trouble."""
        step = self.status()["last_good_step"]
        if step is None:
            raise InputError("Nothing has gone wrong on this machine. Use branch() with a step.")
        return self.branch(step)

    def twin(self, **keys: Any) -> "Machine":
        """A machine that has run the same lines with another design, fit, superblock_size, …"""
        _refuse_other_keys("A twin", keys, KEYS_OF_A_TWIN)
        if "kernel" in keys and keys["kernel"] is None:
            keys["kernel"] = "none"  # The route reads null as "the same".
        keys = with_uploads(self.server, keys, self.config.get("kernel"))
        return self._made_by(self.server, lambda: self._remote.post("/twin", **keys))

    def journal(self, path: str | os.PathLike[str] | None = None, step: int | None = None) -> str:
        """The text from which `Machine.open` and the page replay it. With `path`, also saves it."""
        position = None if step is None else self._position(step)
        journal = self._remote.download("/journal", step=position)
        if path is not None:
            Path(path).expanduser().write_bytes(journal)
        return journal.decode()

    def disk_image(self, path: str | os.PathLike[str] | None = None) -> bytes:
        """Its disk as it is now, even after a crash. With `path`, also saves it."""
        image = self._remote.download("/disk")
        if path is not None:
            Path(path).expanduser().write_bytes(image)
        return image

    @classmethod
    def _around(cls, remote: Remote) -> "Machine":
        machine = cls.__new__(cls)
        machine._remote = remote
        return machine

    @classmethod
    def _made_by(cls, server: Server, request: Callable[[], Status]) -> "Machine":
        remote, status = create(server, request)
        try:
            remote.tell(remote.settle(status))
        except MachineError:
            pass  # A journal may lead to a crash. The machine's past can still be read.
        except BaseException:
            remote.close()
            raise
        return cls._around(remote)


def _refuse_other_keys(subject: str, keys: Mapping[str, Any], known: tuple[str, ...]) -> None:
    if unknown := keys.keys() - set(known):
        raise InputError(f"{subject} takes no `{min(unknown)}`. Choose from {', '.join(known)}.")

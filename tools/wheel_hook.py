"""Refuses to make a wheel that would lack the kernel or the page."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

BUILT = ("assets/kernel.elf", "assets/source", "assets/web/index.html", "wire/generated.py")


class RequireBuild(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        package = Path(self.root) / "server" / "pagewalk"
        missing = [name for name in BUILT if not (package / name).exists()]
        if missing and version != "editable":
            self.app.abort(f"{missing[0]} has not been built. Run `make wheel`.")

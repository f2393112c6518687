"""Builds the kernel and the page if a wheel would lack them, as under `pip install git+…`."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

BUILT = (
    "assets/kernel.elf",
    "assets/osv.elf",
    "assets/bench.elf",
    "assets/linux-init",
    "assets/source",
    "assets/web/index.html",
    "wire/generated.py",
)
# They tie Python to the installer's own build environment, and `make` sets up another.
ISOLATION = ("PYTHONPATH", "PYTHONNOUSERSITE", "PIP_BUILD_TRACKER", "VIRTUAL_ENV")
ADVICE = "A ready wheel needs neither make nor Node: see docs/install.md."


class BuildAssets(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        package = Path(self.root) / "server" / "pagewalk"
        if version == "editable" or all((package / name).exists() for name in BUILT):
            return
        if not shutil.which("make"):
            self.app.abort(f"Building pagewalk takes `make`, which is missing. {ADVICE}")
        environment = {name: value for name, value in os.environ.items() if name not in ISOLATION}
        command = ["make", "assets", f"PYTHON={sys.executable}"]
        if subprocess.run(command, cwd=self.root, env=environment, check=False).returncode:
            self.app.abort(f"The kernel or the page could not be built, as said above. {ADVICE}")

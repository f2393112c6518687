"""Installs pagewalk as its users do: into an environment of its own, away from the clone."""

import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def run(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def build_wheel(folder):
    run(sys.executable, "-m", "hatchling", "build", "--target", "wheel", "-d", folder, cwd=ROOT)
    return next(folder.glob("*.whl"))


def install(environment, *what, python=sys.executable):
    """Gives the folder of its commands."""
    run(python, "-m", "venv", "--without-pip", environment)
    pip = (sys.executable, "-m", "pip", "--python", environment / "bin/python", "install")
    run(*pip, "--constraint", ROOT / "requirements.lock", *what, cwd=environment)
    return environment / "bin"

import subprocess
import sys

import pytest


@pytest.fixture(scope="session")
def pagewalk():
    """Runs the command as a user does."""

    def run(*args, **options):
        command = [sys.executable, "-m", "pagewalk.cli.main", *map(str, args)]
        return subprocess.run(command, capture_output=True, text=True, check=False, **options)

    return run

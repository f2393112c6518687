import subprocess
import sys

import pytest
from serving import Server
from studying import FILES


@pytest.fixture(scope="module")
def school(tmp_path_factory):
    server = Server(tmp_path_factory.mktemp("school"), "--scenarios", str(FILES))
    yield server
    server.close()
    assert "Traceback" not in server.errors(), server.errors()


@pytest.fixture(scope="session")
def pagewalk():
    def run(*words):
        command = [sys.executable, "-m", "pagewalk", *map(str, words)]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
        assert "Traceback" not in done.stderr, done.stderr
        return done

    return run

import signal
import subprocess
import sys
import zipfile

import pytest
from serving import Server

from pagewalk.machine.pool import Pool, PoolSettings

# Under nohup or in the background these are ignored, which every process of a test would inherit.
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGHUP, signal.SIG_DFL)


@pytest.fixture(scope="session")
def pagewalk():
    """Runs the command as a user does."""

    def run(*args, **options):
        command = [sys.executable, "-m", "pagewalk.cli.main", *map(str, args)]
        return subprocess.run(command, capture_output=True, text=True, check=False, **options)

    return run


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """One server with its default options, for all the tests of a file."""
    started = Server(tmp_path_factory.mktemp("server"))
    yield started
    started.close()
    assert "Traceback" not in started.errors(), started.errors()


@pytest.fixture
def start_server(tmp_path_factory):
    servers = []

    def start(*options, **variables):
        servers.append(Server(tmp_path_factory.mktemp("server"), *options, **variables))
        return servers[-1]

    yield start
    for each in servers:
        each.close()
        assert "Traceback" not in each.errors(), each.errors()


@pytest.fixture
def pool():
    started = Pool(PoolSettings(gdb=True))
    yield started
    started.close()


@pytest.fixture
def machine(server):
    created = server.create()
    yield created
    created.delete()


@pytest.fixture
def installed(tmp_path, pytestconfig):
    """The folder into which a fresh wheel has been unpacked."""
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=pytestconfig.rootpath, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site packages")
    return tmp_path / "site packages"

import pytest
from serving import Server


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """One server with its default options, for all the tests of a file."""
    started = Server(tmp_path_factory.mktemp("server"))
    yield started
    started.close()
    assert "Traceback" not in started.errors(), started.errors()

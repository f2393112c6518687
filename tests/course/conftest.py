import pytest
from serving import Server
from studying import FILES


@pytest.fixture(scope="module")
def school(tmp_path_factory):
    server = Server(tmp_path_factory.mktemp("school"), "--scenarios", str(FILES))
    yield server
    server.close()
    assert "Traceback" not in server.errors(), server.errors()

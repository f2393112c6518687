import pytest
from serving import Server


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
def machine(server):
    created = server.create()
    yield created
    created.delete()

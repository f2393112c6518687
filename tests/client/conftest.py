import pytest

import pagewalk


@pytest.fixture
def connected(server):
    """New machines go to the file's server. None may be left there."""
    with pagewalk.connect(server.url, server.token) as client:
        yield client
        assert client.machines() == []


@pytest.fixture
def m(connected):
    with pagewalk.Machine(cores=2) as started:
        yield started

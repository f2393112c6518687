import json

import pytest
from benching import QUICK


@pytest.fixture
def bench(pagewalk):
    def rows(*args):
        done = pagewalk("bench", *QUICK, *args)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    return rows

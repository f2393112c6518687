import os

import pytest

LINUX = os.environ.get("PAGEWALK_LINUX_KERNEL")
QUICK = ("--repeats=2", "--warmups=0", "--json")

needs_linux = pytest.mark.skipif(not LINUX, reason="PAGEWALK_LINUX_KERNEL is not set to a vmlinuz")


def one(rows, **keys):
    (row,) = (row for row in rows if row.items() >= keys.items())
    return row

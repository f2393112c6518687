"""A status that is read while another thread is half way through its work."""

import socket
import threading
from contextlib import closing

import pytest
from serving import PATIENCE, eventually

from pagewalk.guest.config import MachineConfig
from pagewalk.http.status import status_of
from pagewalk.machine.jobs import Finishing
from pagewalk.machine.pool import Pool, PoolSettings


@pytest.mark.long
def test_a_job_is_shown_until_it_has_dealt_with_its_machines_failure():
    may_end = threading.Event()

    class Slow(Finishing):
        def pieces(self):
            try:
                session.machine.keeper.guest.qemu.line.shutdown(socket.SHUT_RDWR)
                yield session.machine.submit("malloc(1)")
            finally:
                may_end.wait(PATIENCE)

    with closing(Pool(PoolSettings())) as pool:
        session = pool.create(MachineConfig(cores=1))
        session.start_job(job := Slow(session.machine, None, None, is_short=False))
        eventually(lambda: status_of(session).activity == "failed")
        during = status_of(session).job
        may_end.set()
        assert job.ended.wait(PATIENCE)
        assert (during is not None, status_of(session).job) == (True, None)

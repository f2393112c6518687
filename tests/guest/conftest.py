import pytest
from kernel_view import DESIGNS, Console

from pagewalk.guest.config import MachineConfig
from pagewalk.guest.guest import Guest


@pytest.fixture
def boot():
    """Boots recording guests, each with its steps in `.steps`, and stops them after the test."""
    guests = []

    def boot_one(**settings):
        steps = []
        guest = Guest(MachineConfig(**settings), sink=steps.extend)
        guest.steps = steps
        guests.append(guest)
        return guest

    yield boot_one
    for guest in guests:
        guest.close()


@pytest.fixture(params=[*DESIGNS, pytest.param("tuned", marks=pytest.mark.long)])
def console(boot, request):
    return Console(boot(design=request.param, memory="32M"))

import pytest
from kernel_view import Console

from pagewalk.guest.config import MachineConfig
from pagewalk.guest.guest import Guest


@pytest.fixture
def start():
    """Boots a recording guest, and gives a console that checks it after every line."""
    guests = []

    def start_one(**settings):
        steps = []
        guest = Guest(MachineConfig(**{"memory": "32M", "cores": 2} | settings), sink=steps.extend)
        guest.steps = steps
        guests.append(guest)
        return Console(guest)

    yield start_one
    for guest in guests:
        guest.close()

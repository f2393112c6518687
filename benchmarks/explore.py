"""How long `pagewalk explore` takes on each shipped race, with its bug and without.

It also gives the cost of a schedule as a share of a boot, which the reset in the guest replaces.
"""

import statistics
import time
from pathlib import Path

from pagewalk.explore.search import Bounds, Search
from pagewalk.guest.guest import Guest
from pagewalk.scenario import Scenario, load_scenario

RACES = sorted((Path(__file__).parents[1] / "scenarios/races").glob("*.yaml"))
BOOTS = 5


def searched(scenario: Scenario) -> Search:
    search = Search(scenario, Bounds())
    for _ in search:
        pass
    return search


def boot_seconds(scenario: Scenario) -> float:
    began = time.monotonic()
    with Guest(scenario.machine):
        return time.monotonic() - began


def main() -> None:
    for path in RACES:
        planted = searched(load_scenario(path.read_bytes(), path.name))
        sound = searched(load_scenario(path.read_bytes(), path.name, {"bugs": []}))
        boot = statistics.median(boot_seconds(sound.scenario) for _ in range(BOOTS))
        found = planted.failure.kind if planted.failure else "NOTHING"
        rate = sound.tried / sound.seconds
        print(
            f"{path.stem:18} {found:11} in {planted.tried:2} schedules, {planted.seconds:.2f} s. "
            f"Without the bug: {'complete' if sound.complete else 'INCOMPLETE'} in "
            f"{sound.tried:3}, {sound.seconds:.1f} s; {rate:.0f} a second, "
            f"{boot * rate:.0f} in the time of a boot."
        )


if __name__ == "__main__":
    main()

"""Scenario files: reading them, and judging their expectations. See docs/scenarios.md."""

from pagewalk.scenario.examples import Example, list_examples
from pagewalk.scenario.expectation import cause_of, judge
from pagewalk.scenario.model import Line, Scenario, View
from pagewalk.scenario.reader import load_scenario
from pagewalk.scenario.recognition import is_scenario_or_log, looks_like_scenario, may_be_lesson
from pagewalk.scenario.settings import machine_config, names_in_list

__all__ = [
    "Example",
    "Line",
    "Scenario",
    "View",
    "cause_of",
    "is_scenario_or_log",
    "judge",
    "list_examples",
    "load_scenario",
    "looks_like_scenario",
    "machine_config",
    "may_be_lesson",
    "names_in_list",
]

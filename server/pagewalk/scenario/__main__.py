"""Prints the JSON Schema of scenarios."""

import json

from pagewalk.scenario.schema import json_schema

print(json.dumps(json_schema(), indent=2))

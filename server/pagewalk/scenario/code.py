"""C and C++ that stands inside a scenario, as `{name, source}`."""

from pagewalk.builds.application import Source
from pagewalk.errors import InputError
from pagewalk.scenario.lesson_schema import CODE_KEYS
from pagewalk.scenario.nodes import Node


def inline_code(node: Node) -> Source:
    fields = node.fields("The code", CODE_KEYS)
    for key in CODE_KEYS:
        if key not in fields:
            raise node.error(f"This code has no `{key}`. Add it.")
    name, source = (fields[key].text(f"`{key}`") for key in CODE_KEYS)
    try:
        return Source.of(name, source + "\n")
    except InputError as error:
        raise node.error(error.message) from None


def at_its_line(error: InputError, node: Node) -> InputError:
    """A compiler's error, at the line of the scenario if the source is a block of lines."""
    source = node.fields("The code", CODE_KEYS)["source"]
    text = str(source.value)
    skipped = text[: len(text) - len(text.lstrip())].count("\n")
    offset = (error.line or 0) + skipped if source.is_block else 0
    return InputError(error.message, line=source.line + offset)

"""The call language: C's call syntax over 64-bit integers. See docs/call-language.md."""

from pagewalk.language.mistakes import UnknownNameError
from pagewalk.language.statement import (
    Statement,
    check_expression,
    check_line,
    evaluate,
    parse_line,
)

__all__ = [
    "Statement",
    "UnknownNameError",
    "check_expression",
    "check_line",
    "evaluate",
    "parse_line",
]

"""Says what is wrong with a line, and what to write instead."""

import re
from collections.abc import Container, Iterable, Sequence
from itertools import count

from pagewalk.errors import InputError
from pagewalk.language.spelling import nearest, printable, quote
from pagewalk.language.tokens import NAME, NUMBER, SIZEOF, TYPE, Tokens
from pagewalk.wire.schema import ERROR_BY_CODE, FUNCTIONS, Function, Functions

_FAMILIES = ("vmcache_", "btree_", "exmap_", "region_", "snapshot_")
_ALL_CALLS = (
    f"The calls are {', '.join(name for name in FUNCTIONS if not name.startswith(_FAMILIES))}, "
    f"and those that begin with {', '.join(_FAMILIES)}."
)
_INSTEAD_OF_FUNCTION = {
    **dict.fromkeys(["memalign", "posix_memalign", "valloc"], "Use aligned_alloc."),
    **dict.fromkeys(["brk", "sbrk"], "Use malloc, or mmap and then mremap to grow."),
    **dict.fromkeys(["memset", "memcpy"], "Use store and load, or touch for whole pages."),
    **dict.fromkeys(["lock", "mutex_lock"], "Use read_lock or write_lock."),
    **dict.fromkeys(["read_unlock", "write_unlock", "mutex_unlock"], "Use unlock."),
    "phys_to_virt": "Add the linear map's base, 0x400000000000, to the physical address.",
}
_NAME_FOR_RESULT = {"lock_handle": "l", "node": "v", "frame": "p", "address": "a", "pte": "e"}
_CONTROL_WORDS = {"if", "else", "for", "while", "do", "return", "assert"}
_ADVICE_BY_NAME = {
    "fd": "Write -1, with MAP_ANONYMOUS, or bind it first with `open`.",
    **dict.fromkeys(
        ["O_RDONLY", "O_WRONLY", "O_RDWR", "O_CREAT"],
        'Here `open` takes a name and a size: open("data", 64K).',
    ),
    "errno": "A call that fails gives its error at once.",
    **dict.fromkeys(["help", "exit", "quit"], _ALL_CALLS),
    **dict.fromkeys(ERROR_BY_CODE.values(), "An error is no value; give it alone as an `expect`."),
}
_ADVICE_BY_WORD = {
    "^": "There is no `^`. For a power of two, write 1 << 12.",
    '"': "There are no strings, but for a name in `open`. Every value is a 64-bit integer.",
    "||": "`||` is not an operator here. Join flags with a single `|`.",
    "&&": "`&&` is not an operator here. Mask bits with a single `&`.",
    **dict.fromkeys(
        ["==", "!=", "<", ">", "<=", ">="],
        "There are no comparisons. Give the call alone; a scenario checks it with `expect`.",
    ),
}

# `*p`, `*(long *)(p + 8)` and `p[i]`, in a shape.
_DEREFERENCE = re.compile(r"(?:\A|(?<=[=(,+\-/%|&<>]))\*(?:\([tn*]+\*\))?(?=[n0(])")
_SUBSCRIPT = re.compile(r"(?<!t)(?:n|\(\([tn*]+\)n\))\[[^\[\]]+\]")

_MEMBER = re.compile(r"[\w)\]]\s*(?:->|\.)\s*[^\W\d]")
_INCREMENT = re.compile(r"(\w+)(\+\+|--)(?!\s*[\w(])")


class UnknownNameError(InputError):
    """A line uses a name that has no value. A scenario can often tell why."""

    def __init__(
        self, name: str, known: Iterable[str], functions: Functions, column: int | None
    ) -> None:
        super().__init__(unknown_name(name, known, functions), column=column)
        self.name = name


def signature(function: Function) -> str:
    required = ", ".join(p.name for p in function.parameters if p.default is None)
    optional = "".join(f"[, {p.name}]" for p in function.parameters if p.default is not None)
    return f"{function.name}({required}{optional})"


def wrong_argument_count(function: Function, given: int) -> str:
    most = len(function.parameters)
    least = sum(p.default is None for p in function.parameters)
    wanted = f"{least} to {most}" if least < most else str(most)
    plural = "" if wanted == "1" else "s"
    return f"{function.name} takes {wanted} argument{plural}, not {given}: {signature(function)}."


def unknown_function(word: str, functions: Functions = FUNCTIONS) -> str:
    if word in _INSTEAD_OF_FUNCTION:
        return f"There is no {word}. {_INSTEAD_OF_FUNCTION[word]}"
    if word in _CONTROL_WORDS:
        return f"There is no `{word}`: a line is one call or one expression. Give the call alone."
    if guess := nearest(word, functions):
        return f"Unknown function {quote(word)}. Did you mean {signature(functions[guess])}?"
    if own := ", ".join(name for name, function in functions.items() if function.entry):
        return f"Unknown function {quote(word)}. The application has {own}; static ones are hidden."
    return f"Unknown function {quote(word)}. {_ALL_CALLS}"


def nested_calls(tokens: Tokens, inner: Sequence[int], names: Container[str]) -> str:
    """The lines to write instead. `inner` has the first word of each inner call, operands first."""
    lines: list[str] = []
    bound: dict[int, str] = {}

    def spell(start: int, stop: int) -> str:
        """Some words as they were typed, with a name in place of each call that has one."""
        text, at = "", start
        for call in sorted(bound):
            if at <= call < stop:
                end = _closing(tokens.shape, call + 1) + 1
                text += tokens.spaced(at, call) + bound[call] + tokens.space_before(end)
                at = end
        return " ".join((text + tokens.spaced(at, stop)).split())

    for call in inner:
        stem = _NAME_FOR_RESULT.get(tokens.functions[tokens.words[call]].returns, "x")
        choices = (f"{stem}{number if number > 1 else ''}" for number in count(1))
        used = {*tokens.words, *bound.values()}
        name = next(each for each in choices if each not in names and each not in used)
        lines.append(f"{name} = {spell(call, _closing(tokens.shape, call + 1) + 1)}")
        bound[call] = name
    lines.append(spell(0, len(tokens.words)))
    advice = ", then ".join(f"`{printable(line)}`" for line in lines)
    return f"A call cannot be part of an expression. Give each a line: {advice}."


def unknown_name(word: str, known: Iterable[str], functions: Functions) -> str:
    if word in functions:
        return f"{word} is a call and needs parentheses: {signature(functions[word])}."
    if word in _ADVICE_BY_NAME:
        return f"Unknown name {quote(word)}. {_ADVICE_BY_NAME[word]}"
    if guess := nearest(word, known):
        return f"Unknown name {quote(word)}. Did you mean {quote(guess)}?"
    return f"Unknown name {quote(word)}. Bind it first, as in {quote(word + ' = mmap(...)')}."


def syntax_error(tokens: Tokens, index: int) -> InputError:
    """The error for a line that does not parse from the word at `index` on."""
    if not tokens.words:
        return InputError("The line is empty. Give a call, such as load(a).", column=1)
    if tokens.words[0] in _CONTROL_WORDS and tokens.shape[1:2] != "=":
        return tokens.error(0, unknown_function(tokens.words[0]))
    if sizeof := re.search(rf"{SIZEOF}(?!\({TYPE})", tokens.shape):
        return tokens.error(sizeof.start(), "sizeof takes one of C's basic types: sizeof(long).")
    if '"' not in tokens.words and (member := _MEMBER.search(tokens.text)):
        message = "There are no structures. Give `load` or `store` the member's address."
        return InputError(message, column=member.start() + 2)
    if step := _INCREMENT.search(tokens.text):
        instead = quote(f"{step[1]} {step[2][0]}= 1")
        message = f"There is no `{step[2]}`. Write {instead} on a line of its own."
        return InputError(message, column=step.start(2) + 1)
    return _memory_access(tokens, index) or tokens.error(index, _unexpected(tokens, index))


def _unexpected(tokens: Tokens, index: int) -> str:
    before = tokens.shape[:index]
    unclosed = before.count("(") > before.count(")")
    if index == len(tokens.words) or (unclosed and tokens.words[index] == ";"):
        if unclosed and before[-1] in "n0)":
            return "A `(` is never closed. Add `)`."
        return f"The line ends too early. Add what follows {quote(tokens.words[index - 1])}."
    word, kind = tokens.words[index], tokens.shape[index]
    if word in _ADVICE_BY_WORD:
        return _ADVICE_BY_WORD[word]
    if before.endswith(";") or (not unclosed and _begins_a_line(tokens, index)):
        return "A line holds one statement. Put the rest on a line of its own."
    if before == NAME and tokens.words[0] in tokens.functions:
        return unknown_name(tokens.words[0], (), tokens.functions)
    if word == ")" and not unclosed:
        return "This `)` closes nothing. Remove it."
    if word == "=" and before == TYPE:
        return f"{quote(tokens.words[0])} is a word of C. Choose another name."
    if word == "=":
        return "Only a name at the start of the line can be assigned. Arguments have no names."
    if kind in (NAME, NUMBER) and before.endswith((NAME, NUMBER, ")")):
        return f"A comma or an operator is missing before {quote(word)}."
    if kind in ",)":
        return f"A value is missing before {quote(word)}."
    return f"{quote(word)} cannot stand here. A line looks like `a = mmap(...)` or `load(a + 4K)`."


def _begins_a_line(tokens: Tokens, index: int) -> bool:
    return index > 0 and "\n" in tokens.source(index - 1, index + 1)


def _memory_access(tokens: Tokens, index: int) -> InputError | None:
    """For C's own ways to reach memory, the load or store that does the same."""
    shape, advice = tokens.shape, ""
    if (access := _DEREFERENCE.search(shape)) and access.start() == index:
        start = access.end()
        stop = _closing(shape, start) + 1
        inside = shape[start] == "("
        address = tokens.source(start + inside, stop - inside)
    elif (access := _SUBSCRIPT.search(shape)) and access.start() < index < access.end():
        stop = access.end()
        address = tokens.words[shape.rindex(NAME, 0, index)]
        offset = tokens.source(index + 1, stop - 1)
        if offset != "0":
            address += f" + {offset}" if stop - index == 3 else f" + ({offset})"
            advice = " Offsets are in bytes."
    else:
        return None
    if shape[stop : stop + 1] == "=":
        call = f"store({address}, {tokens.source(stop + 1, len(shape.rstrip(';')))})"
    else:
        call = f"load({address})"
    return tokens.error(access.start(), f"Memory is reached by calls: write {quote(call)}.{advice}")


def _closing(shape: str, start: int) -> int:
    """The last word of the operand that begins at `start`."""
    depth = 0
    for index in range(start, len(shape)):
        depth += (shape[index] == "(") - (shape[index] == ")")
        if depth == 0:
            return index
    return len(shape) - 1

"""What a script can catch, besides the InputError and MachineError that the server shares."""

from typing import TYPE_CHECKING, Any

from pagewalk.errors import PagewalkError
from pagewalk.wire.generated import ERRORS

if TYPE_CHECKING:
    from pagewalk.client.call import Call


class CallError(PagewalkError):
    """The kernel refused a call. The machine lives on."""

    name: str
    """The errno's name, such as "EINVAL", or "SIGSEGV"."""
    errno: int | None
    """Its number on Linux."""
    line: str
    core: int
    reason: str | None
    """The rule that the call broke, if the kernel says."""

    def __init__(self, name: str, line: str, core: int, reason: str | None = None) -> None:
        super().__init__(name, line, core, reason)
        self.name, self.line, self.core, self.reason = name, line, core, reason
        self.errno = ERRORS[name]["code"] if name in ERRORS and not name.startswith("SIG") else None

    @property
    def error(self) -> str:
        """The errno's name, under the name that a Call has for it."""
        return self.name

    def __str__(self) -> str:
        why = self.reason or ERRORS.get(self.name, {}).get("about", "")
        return f"{self.name} from `{self.line.strip()}` on core {self.core}. {why}".strip()


class BlockedError(PagewalkError):
    """A call waits for another core. It stays under way, and ends once that core lets it."""

    call: "Call"

    def __init__(self, call: "Call", waits_for: str) -> None:
        super().__init__(
            f"`{call.line.strip()}` on core {call.core} waits for {waits_for}. "
            "Let that core go on first, or use submit() for a call that may block."
        )
        self.call = call

    def __reduce__(self) -> tuple[object, ...]:
        """The call belongs to this process."""
        return Exception.__new__, (type(self), *self.args)


class CompileError(PagewalkError):
    """An application does not compile. The text is the compiler's whole output."""

    diagnostics: list[dict[str, Any]]
    """Each has a severity, a line, a column and a message."""

    def __init__(self, output: str, diagnostics: list[dict[str, Any]] | None = None) -> None:
        super().__init__(output)
        self.diagnostics = diagnostics or []


class ServerError(PagewalkError):
    """The server cannot be reached, or cannot do this now."""

    status: int | None
    """That of its HTTP reply."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status

"""The failures that reach a user. Each message is one line: the cause, then what to do."""

GO_BACK = "Continue from an earlier step, or start a new machine."


class PagewalkError(Exception):
    """A failure that is reported by its message alone, with no traceback."""

    exit_status = 1
    output = ""  # all that another program has said about it

    def __reduce__(self) -> tuple[object, ...]:
        """So that a pool of processes can pass it on, whatever its constructor takes."""
        return Exception.__new__, (type(self), *self.args), vars(self)


class InputError(PagewalkError):
    """A line, file or option that cannot be used. Lines and columns count from 1."""

    exit_status = 2

    def __init__(self, message: str, *, line: int | None = None, column: int | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.line = line
        self.column = column


class MachineError(PagewalkError):
    """The machine could not start, or is lost. `file` and `line` locate a panic."""

    exit_status = 3

    def __init__(
        self, message: str, *, kind: str, file: str | None = None, line: int | None = None
    ) -> None:
        super().__init__(message)
        self.message = message
        self.kind = kind
        self.file = file
        self.line = line

    def explain(self, sentence: str) -> None:
        """Adds to the cause of a failure from which one can go back."""
        self.message = f"{self.cause} {sentence} {GO_BACK}"
        self.args = (self.message,)

    @property
    def cause(self) -> str:
        """The message without its advice to go back."""
        return self.message.removesuffix(GO_BACK).strip()

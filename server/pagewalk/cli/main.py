"""Chooses the command, and turns every failure into one line and an exit status."""

import os
import platform
import re
import sys
from collections.abc import Iterable
from importlib import import_module
from typing import Annotated

import typer

from pagewalk.cli.output import complain_about
from pagewalk.errors import InputError, PagewalkError

# Each is the function of that name in the module of that name. The first is the default.
COMMANDS = (
    "serve",
    "run",
    "replay",
    "explore",
    "gdb",
    "exec",
    "bench",
    "export",
    "handout",
    "grade",
    "doctor",
)

_HELP_OPTIONS = ("-h", "--help")
_OWN_OPTIONS = (*_HELP_OPTIONS, "--version")
_INTERRUPTED = 130
_BROKEN_PIPE = 141


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"pagewalk {version('pagewalk')}")
        raise typer.Exit


def _pagewalk(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version.")
    ] = False,
) -> None:
    """Watch and step the virtual memory of a real multi-core kernel.

    With no command, pagewalk serves the page.

    Exit status: 0 all held, 1 a check failed, 2 bad input, 3 the machine failed.
    """


def _app(commands: Iterable[str]) -> typer.Typer:
    app = typer.Typer(
        add_completion=False,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": _HELP_OPTIONS},
    )
    app.callback()(_pagewalk)
    for name in commands:
        # What follows a program's name is the program's, with or without `--`.
        settings = {"allow_interspersed_args": name != "exec"}
        app.command(context_settings=settings)(getattr(import_module(f"pagewalk.cli.{name}"), name))
    return app


def _unknown_command(word: str) -> InputError:
    from pagewalk.language.spelling import nearest, quote

    if os.path.isfile(word):  # noqa: PTH113 (Path raises for a name that is too long)
        advice = "For a scenario use `pagewalk run FILE`, and for a log `pagewalk replay FILE`."
    elif guess := nearest(word, COMMANDS):
        advice = f"Did you mean `{guess}`?"
    else:
        advice = f"The commands are {', '.join(COMMANDS)}."
    return InputError(f"Unknown command {quote(word)}. {advice}")


def _usage_error(message: str, command: str, args: list[str]) -> InputError:
    misplaced = next((word for word in args[1:] if word in COMMANDS), None)
    if misplaced and command == COMMANDS[0]:
        return InputError(f"Options follow the command. Write `pagewalk {misplaced}` first.")
    if command == "gdb" and message.startswith(("No such option", "Got unexpected")):
        message = f"{message.rstrip('.')}. Arguments for gdb go after `--`."
    cause = message.replace("Value error, ", "")
    cause += "" if cause.endswith((".", "?")) else "."
    return InputError(f"{cause} See `pagewalk {command} --help`.")


def _dispatch(args: list[str]) -> int:
    if platform.system() == "Windows":
        raise InputError(
            "On Windows, pagewalk runs inside WSL2. Run `wsl --install`, and install it there."
        )
    if args[:1] == ["help"]:
        args = [*args[1:2], "--help"]
    if not args or (args[0].startswith("-") and args[0] not in _OWN_OPTIONS):
        args = [COMMANDS[0], *args]
    first = args[0]
    if first not in (*COMMANDS, *_OWN_OPTIONS):
        raise _unknown_command(first)
    # Importing only the command that runs keeps the start quick.
    app = _app(name for name in COMMANDS if first in (name, *_HELP_OPTIONS))
    for_gdb: list[str] = []
    if first == "gdb" and "--" in args:  # Typer would take the first of them for the machine.
        args, for_gdb = args[: args.index("--")], args[args.index("--") + 1 :]
    try:
        return app(args, prog_name="pagewalk", standalone_mode=False, obj=for_gdb) or 0
    except typer.TyperException as error:
        raise _usage_error(error.format_message(), first, args) from None


def main() -> None:
    try:
        status = _dispatch(sys.argv[1:])
        sys.stdout.flush()
    except PagewalkError as error:
        complain_about(error)
        status = error.exit_status
    except (KeyboardInterrupt, typer.Abort):
        status = _INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the exit flushes again
        status = _BROKEN_PIPE
    sys.exit(status)


def main_as_gdb() -> None:
    """`pagewalk-gdb`, for editors that want the path of one program. All arguments are gdb's."""
    machine = os.environ.get("PAGEWALK_MACHINE")
    # An editor makes settings that gdb refuses once it is connected.
    is_editor = any(re.fullmatch(r"--?i(nterpreter)?(=mi\d?)?", word) for word in sys.argv[1:])
    own = [*([machine] if machine else []), *(["--no-connect"] if is_editor else [])]
    sys.argv[1:1] = ["gdb", *own, "--"]
    main()


if __name__ == "__main__":
    main()

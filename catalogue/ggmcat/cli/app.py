"""The `ggmcat` command."""

import io
import os
import re
import sys
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from importlib import import_module
from typing import Annotated, NoReturn

import typer

from ggmcat.io.output import note
from ggmcat.io.progress import show_progress
from ggmcat.runtime import notices
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.version import __version__
from ggmcat.runtime.wording import command_line

COMMANDS = (
    "lookup",
    "query",
    "serve",
    "fit",
    "compare",
    "plan",
    "posterior",
    "wishart",
    "simulate",
    "reproduce",
    "build",
    "compile",
    "info",
    "verify",
)
_INTERRUPTED = 130


def main(
    arguments: Sequence[str] | None = None, interrupted: Callable[[], None] | None = None
) -> NoReturn:
    """Run a command, and turn a user's mistake into one line. `interrupted` follows a Ctrl-C."""
    words = list(sys.argv[1:] if arguments is None else arguments) or ["--help"]
    if sys.stderr is None:
        sys.stderr = io.StringIO()  # closed, so remarks are not wanted
    if sys.stdout is None:
        sys.stdout = io.StringIO()
        _fail("Standard output is closed; send it to a file, or to /dev/null.")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # for a terminal that is not UTF-8
    try:
        with command_line(words), nullcontext() if words[0] == "serve" else show_progress():
            status = _application(words[0])(words, prog_name="ggmcat", standalone_mode=False)
        sys.stdout.flush()
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        _discard_output()
        status = 1
    except KeyboardInterrupt:
        status = _INTERRUPTED
    except typer.TyperException as error:
        command = f"ggmcat {words[0]}" if words[0] in COMMANDS else "ggmcat"
        _fail(f"{error.format_message()} (See `{command} --help`.)", error.exit_code)
    except GgmcatError as error:
        _fail(str(error))
    except OSError as error:
        cause = error.strerror or error
        _fail(f"{error.filename}: {cause}." if error.filename else f"{cause}.")
    except MemoryError:
        _fail("There is not enough memory for this job.")
    if status == _INTERRUPTED and interrupted:
        interrupted()
    sys.exit(status or 0)


def announce_compilation() -> None:
    """Say so if a kernel is not yet on disk, as the wait would look like a hang."""
    message = "Compiling, which takes some seconds. Later runs reuse the result."
    notices.before_compiling.append(lambda: note(message))


def _application(wanted: str) -> typer.Typer:
    """The app, with only the `wanted` command if that is one: each takes time to set up."""
    app = typer.Typer(pretty_exceptions_enable=False)
    app.callback()(_ggmcat)
    for name in [wanted] if wanted in COMMANDS else COMMANDS:
        app.command()(getattr(import_module(f"ggmcat.cli.{name}"), name))
    return app


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"ggmcat {__version__}")
        raise typer.Exit


def _ggmcat(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Gaussian graphical models: find the network in a table, or look up any small graph.

    Example: ggmcat lookup C5
    """


def _discard_output() -> None:
    """Python flushes standard output as it exits, and would fail again."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _fail(message: str, status: int = 1) -> NoReturn:
    try:
        sys.stdout.flush()
    except OSError:
        _discard_output()
    # The message becomes one line, but an indented list of commands keeps its lines.
    note("Error: " + re.sub(r"\s*\n(?!  \S)\s*", " ", message))
    sys.exit(status)

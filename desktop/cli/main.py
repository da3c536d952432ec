"""The `fitscope` command: the window, or one of the commands that need no screen."""

import os
import sys
from argparse import Namespace
from collections.abc import Sequence

from desktop.cli.parsers import COMMANDS, command_parser, window_parser
from desktop.cli.reading_arguments import any_given, read_options, sample_hint
from desktop.platform import process
from engine.core.errors import InputError

REFUSED = 2
INTERRUPTED = 130


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    process.prepare()
    try:
        if arguments and arguments[0] in COMMANDS:
            return _run_command(arguments[0], command_parser(arguments[0]).parse_args(arguments[1:]))
        options = window_parser().parse_args(arguments)
        return _compile_kernels() if options.compile_kernels else _open_window(options)
    except InputError as refusal:
        print(" ".join(str(refusal).splitlines()) + sample_hint(refusal), file=sys.stderr)
        return REFUSED
    except KeyboardInterrupt:
        return INTERRUPTED
    except OSError as error:
        if not process.is_broken_pipe(error):
            raise
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # the reader has gone, as `head` does
        return 1


def _run_command(name: str, options: Namespace) -> int:
    from desktop.cli.analysing import analyse
    from desktop.cli.commands import describe, export, train
    from desktop.cli.compiling import explain_any_wait
    from desktop.cli.predicting import explain, predict

    explain_any_wait()
    {each.__name__: each for each in (describe, analyse, train, predict, explain, export)}[name](options)
    sys.stdout.flush()
    return 0


def _compile_kernels() -> int:
    from desktop.cli.compiling import compile_kernels

    compile_kernels()
    return 0


def _open_window(options: Namespace) -> int:
    if not process.has_screen():
        raise InputError("There is no screen to open the window on; start it from a desktop, or see fitscope --help.")
    if options.self_test:
        from desktop import self_test

        return self_test.run(full=options.self_test == "full")
    from desktop.shell.app import run_window

    if options.file and any_given(options):
        from engine.tables.source import Source

        return run_window(Source(str(options.file.absolute()), read_options(options)))
    return run_window(options.file)

"""The `fitscope` command: the window, or one of the commands that need no screen."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from desktop.importing.arguments import add_arguments, any_given, read_options
from engine.errors import InputError
from engine.version import __version__

COMPILE_FLAG = "--compile-kernels"
COMMANDS = {
    "describe": "show a table's rows, and each column's kind, gaps and summary",
    "train": "train and test a model",
    "predict": "apply a saved model to a table",
    "explain": "give a saved model's prediction for one case, and its reasons",
    "export": "write a saved model as an .onnx file, or as an .xlsx spreadsheet that predicts",
}
REFUSED = 2
INTERRUPTED = 130


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message[0].upper()}{message[1:]}; see {self.prog} --help.")


def _window_parser() -> _Parser:
    commands = "\n".join(f"  fitscope {name:<10}{text}" for name, text in COMMANDS.items())
    parser = _Parser(
        prog="fitscope",
        description="Opens the Fitscope window.",
        epilog=f"without a window (each has its own --help):\n{commands}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument(
        "file", metavar="FILE", nargs="?", type=Path, help="a table, a saved model or a project to open"
    )
    parser.add_argument("--version", action="version", version=f"Fitscope {__version__}")
    parser.add_argument(
        "--self-test", nargs="?", const="quick", choices=("quick", "full"), help="check that this copy works"
    )
    parser.add_argument(COMPILE_FLAG, action="store_true", help=argparse.SUPPRESS)
    add_arguments(parser)
    return parser


def _command_parser(command: str) -> _Parser:
    parser = _Parser(prog=f"fitscope {command}", description=f"{COMMANDS[command].capitalize()}.", allow_abbrev=False)
    add = parser.add_argument
    if command == "export":
        add("model", metavar="MODEL", type=Path, help="a .fsmodel file")
        add("--out", metavar="FILE", type=Path, required=True, help="a name that ends in .onnx or .xlsx")
        add("--rows", metavar="N", help="how many rows a spreadsheet takes (default: up to 1,000)")
        return parser
    if command in ("predict", "explain"):
        add("model", metavar="MODEL", type=Path, help="a .fsmodel file")
        add("--map", metavar="NAME=COLUMN", action="append", default=[], help="use COLUMN for the model's NAME")
        add("--coverage", metavar="PERCENT", default="90", help="of an interval: 50, 80, 90 (the default), 95 or 99")
    add("file", metavar="FILE", type=Path, nargs="?" if command == "explain" else None, help="the table")
    if command == "explain":
        add("--row", metavar="NUMBER", help="the row of FILE, counted from 1 (the default)")
        add("--value", metavar="NAME=VALUE", action="append", default=[], help="an input's value; may be repeated")
        add("--label", metavar="CLASS", help="whose chance to explain (default: the positive or the predicted class)")
    if command == "train":
        add("--target", metavar="COLUMN", help="the column to predict")
        add("--event", metavar="COLUMN", help="for survival: whether the event happened; the target is the time")
        add("--algorithm", metavar="KEY", help="the method (default: random_forest)")
        add("--set", metavar="NAME=VALUE", action="append", default=[], help="a setting; may be repeated")
        add("--input", metavar="COLUMN", action="append", help="an input; may be repeated (default: all usable)")
        add("--task", help="classification, regression, survival or clustering (default: judged from the target)")
        add(
            "--positive", metavar="CLASS", help="the class that precision and recall are about, or that means the event"
        )
        add("--threshold", metavar="CHANCE", help="of two classes, give the positive one from this probability")
        testing = parser.add_mutually_exclusive_group().add_argument
        testing("--folds", metavar="K", default="5", help="test by cross-validation (the default, with 5)")
        testing("--hold-out", metavar="SHARE", help="test on this share of the rows")
        testing("--leave-one-out", action="store_true", help="test each row on all the others")
        testing("--test", metavar="FILE", type=Path, help="test on another table")
        add("--test-sheet", metavar="NAME", help="the sheet of that table, which is otherwise read like the first")
        add("--sample", metavar="ROWS", help="use only this many rows, drawn at random")
        add("--seed", default="0", help="the same seed gives the same result (default: 0)")
        add("--save", metavar="MODEL", type=Path, help="where to save the model")
    if command == "predict":
        add("--out", metavar="RESULT.csv", type=Path, required=True, help="where to save the predictions")
    add("--json", action="store_true", help="print JSON, with the notes in it")
    add_arguments(parser)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # not every console can show every label
    try:
        if arguments and arguments[0] in COMMANDS:
            options = _command_parser(arguments[0]).parse_args(arguments[1:])
            from desktop import commands, predict_commands

            getattr(predict_commands if arguments[0] in ("predict", "explain") else commands, arguments[0])(options)
            sys.stdout.flush()
            return 0
        options = _window_parser().parse_args(arguments)
        if options.compile_kernels:
            from engine.warm_up import warm_up

            for key in warm_up():
                print(key, flush=True)
            return 0
        if sys.platform == "linux" and not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))):
            raise InputError(
                "There is no screen to open the window on; start it from a desktop, or see fitscope --help."
            )
        if options.self_test:
            from desktop import self_test

            return self_test.run(every_method=options.self_test == "full")
        from desktop.app import run_window

        if options.file and any_given(options):
            from engine.tables.source import Source

            return run_window(Source(str(options.file.absolute()), read_options(options)))
        return run_window(options.file)
    except InputError as refusal:
        print(" ".join(str(refusal).splitlines()), file=sys.stderr)
        return REFUSED
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # the reader has gone, as `head` does
        return 1

"""The arguments of each command. Nothing slow is imported here, so that help and refusals come at once."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple, NoReturn

from desktop.cli.reading_arguments import add_arguments
from engine import __version__
from engine.core.errors import InputError

REPLACE_FLAG = "--replace"
COMPILE_FLAG = "--compile-kernels"


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message[0].upper()}{message[1:]}; see {self.prog} --help.")


def _add_table(parser: Parser, optional: bool = False) -> None:
    parser.add_argument("file", metavar="FILE", type=Path, nargs="?" if optional else None, help="the table")
    parser.add_argument("--json", action="store_true", help="print JSON, with the notes in it")
    add_arguments(parser)


def _add_model(parser: Parser) -> None:
    parser.add_argument("model", metavar="MODEL", type=Path, help="a .fsmodel file")


def _add_matching(parser: Parser) -> None:
    add = parser.add_argument
    add("--map", metavar="NAME=COLUMN", action="append", default=[], help="use COLUMN for the model's NAME")
    add("--coverage", metavar="PERCENT", default="90", help="of an interval: 50, 80, 90 (the default), 95 or 99")


def _add_replace(parser: Parser) -> None:
    parser.add_argument(REPLACE_FLAG, action="store_true", help="save even over a file being read, or of another kind")


def _analyse(parser: Parser) -> None:
    _add_table(parser, optional=True)
    add = parser.add_argument
    add("key", metavar="KEY", nargs="?", help="the analysis (default: list them); give it alone to list its options")
    lists = "an option, such as inputs=age,arm or interactions=age:arm or reference.arm=placebo; may be repeated"
    add("--set", metavar="NAME=VALUE", action="append", default=[], help=lists)
    add("--out", metavar="RESULT", type=Path, help="also save it, under a name that ends in .docx, .xlsx or .csv")
    _add_replace(parser)


def _train(parser: Parser) -> None:
    add = parser.add_argument
    add("--target", metavar="COLUMN", help="the column to predict")
    add("--event", metavar="COLUMN", help="for survival: whether the event happened; the target is the time")
    add("--algorithm", metavar="KEY", help="the method (default: random_forest)")
    add("--set", metavar="NAME=VALUE", action="append", default=[], help="a setting; may be repeated")
    add("--input", metavar="COLUMN", action="append", help="an input; may be repeated (default: all usable)")
    add("--task", help="classification, regression, survival or clustering (default: judged from the target)")
    add("--positive", metavar="CLASS", help="the class that precision and recall are about, or that means the event")
    add("--threshold", metavar="CHANCE", help="of two classes, give the positive one from this probability")
    testing = parser.add_mutually_exclusive_group().add_argument
    testing("--folds", metavar="K", help="test on K shuffled folds (default: a test that suits the table)")
    testing("--hold-out", metavar="SHARE", help="test on this share of the rows")
    testing("--leave-one-out", action="store_true", help="test each row on all the others")
    testing("--test", metavar="FILE", type=Path, help="test on another table")
    add("--test-sheet", metavar="NAME", help="the sheet of that table, which is otherwise read like the first")
    add("--sample", metavar="ROWS", help="use only this many rows, drawn at random")
    add("--seed", default="0", help="the same seed gives the same result (default: 0)")
    add("--save", metavar="MODEL", type=Path, help="where to save the model: a name that ends in .fsmodel")
    _add_replace(parser)
    _add_table(parser)


def _predict(parser: Parser) -> None:
    _add_model(parser)
    parser.add_argument("--out", metavar="RESULT", type=Path, required=True, help="a name that ends in .csv or .xlsx")
    parser.add_argument("--times", default="", help="for a survival model, add the chance at each, as in '365 730'")
    parser.add_argument("--reasons", metavar="N", default="0", help="add each row's N main reasons, up to 5")
    _add_replace(parser)
    _add_matching(parser)
    _add_table(parser)


def _explain(parser: Parser) -> None:
    _add_model(parser)
    add = parser.add_argument
    add("--row", metavar="NUMBER", help="the row of FILE, counted from 1 (the default)")
    add("--value", metavar="NAME=VALUE", action="append", default=[], help="an input's value; may be repeated")
    add("--label", metavar="CLASS", help="whose chance to explain (default: the positive or the predicted class)")
    _add_matching(parser)
    _add_table(parser, optional=True)


def _export(parser: Parser) -> None:
    _add_model(parser)
    parser.add_argument("--out", metavar="FILE", type=Path, required=True, help="a name that ends in .onnx or .xlsx")
    parser.add_argument("--rows", metavar="N", help="how many rows a spreadsheet takes (default: up to 1,000)")
    _add_replace(parser)


class Command(NamedTuple):
    purpose: str
    declare: Callable[[Parser], None]


COMMANDS = {
    "describe": Command("show a table's rows, and each column's kind, gaps and summary", _add_table),
    "analyse": Command("answer a question about a table, such as whether groups differ", _analyse),
    "train": Command("train and test a model", _train),
    "predict": Command("apply a saved model to a table", _predict),
    "explain": Command("give a saved model's prediction for one case, and its reasons", _explain),
    "export": Command("write a saved model as an .onnx file, or as an .xlsx spreadsheet that predicts", _export),
}


def command_parser(name: str) -> Parser:
    purpose, declare = COMMANDS[name]
    parser = Parser(prog=f"fitscope {name}", description=f"{purpose.capitalize()}.", allow_abbrev=False)
    declare(parser)
    return parser


def window_parser() -> Parser:
    commands = "\n".join(f"  fitscope {name:<10}{each.purpose}" for name, each in COMMANDS.items())
    parser = Parser(
        prog="fitscope",
        description="Opens the Fitscope window.",
        epilog=f"without a window (each has its own --help):\n{commands}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("file", metavar="FILE", nargs="?", type=Path, help="a table, a saved model or a project to open")
    add("--version", action="version", version=f"Fitscope {__version__}")
    add("--self-test", nargs="?", const="quick", choices=("quick", "full"), help="check that this copy works")
    add(COMPILE_FLAG, action="store_true", help="compile every method now, so that none has to wait for it")
    add_arguments(parser)
    return parser

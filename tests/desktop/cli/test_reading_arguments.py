import argparse
import json
import shlex

import pytest

from desktop.cli.main import main
from desktop.cli.reading_arguments import add_arguments, difference, read_options
from engine.readers import limits
from engine.tables.source import ColumnOptions, ReadOptions


@pytest.fixture
def describe(capsys, tmp_path):
    def describe(content, *arguments):
        (tmp_path / "t.csv").write_bytes(content)
        return main(["describe", str(tmp_path / "t.csv"), *arguments]), *capsys.readouterr()

    return describe


def test_options_reach_the_reader(describe):
    content = "x:y:z\nпалата:доза:день\n1:1,250:01/02/2024\n2:-999:03/02/2024\n".encode("cp1251")
    options = "--encoding cp1251 --separator : --header-row 2 --decimal comma --gap -999 --kind палата=category --json"
    status, out, _ = describe(content, *options.split())
    ward, dose, _ = json.loads(out)["columns"]
    assert (status, ward["name"], ward["kind"], dose["mean"], dose["gaps"]) == (0, "палата", "category", 1.25, 1)


def test_a_note_gives_the_arguments_for_the_other_reading(describe):
    content = b"seen on,n\n01/02/2024,1\n01/03/2024,2\n"
    hint = describe(content)[2].partition("[Read month first: ")[2].rstrip("]\n")
    _, out, err = describe(content, *shlex.split(hint))
    assert "2024-01-02 to 2024-01-03" in out and err == ""


def test_every_option_can_be_written_as_arguments():
    column = ColumnOptions("a <=b's", "date", ",", False, ("-", "9 9"), 1900, True, True)
    options = ReadOptions(
        "cp1251", "\t", ".", True, 0, 9, "My sheet", ("--", "-1"), ("totals", "notes"), (column,), 5, 7
    )
    parser = argparse.ArgumentParser()
    add_arguments(parser)
    assert read_options(parser.parse_args(shlex.split(difference(options, ReadOptions())))) == options


@pytest.mark.parametrize(
    "wrong",
    ["--kind a", "--kind a=huge", "--dates up", "--encoding elvish", "--separator ab", "--header-row -1", "--keep x"],
)
def test_wrong_options_are_refused_in_one_line(describe, wrong):
    status, out, err = describe(b"a,b\n1,2\n", *wrong.split())
    assert (status, out, err.count("\n")) == (2, "", 1)


def test_a_refusal_for_memory_gives_the_argument_for_a_sample(describe, monkeypatch):
    monkeypatch.setattr(limits, "free_memory", lambda: 5_000_000)
    content = b"n,ward\n" + b"".join(b"%d,north\n" % row for row in range(100_000))
    status, _, err = describe(content)
    flag, rows = err.rpartition(": ")[2].rstrip("]\n").split()
    assert (status, flag) == (2, "--sample-rows")
    status, out, err = describe(content, flag, rows)
    assert (status, out.splitlines()[0]) == (0, f"{int(rows):,} rows, 2 columns") and "of 100,000 rows" in err

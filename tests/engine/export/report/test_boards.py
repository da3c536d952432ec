import engine
from engine.edits.columns import RenameColumn
from engine.edits.step import perform
from engine.export.report.contents import board_of


def test_a_leaderboard_says_which_step_came_after_it(samples):
    first = engine.read_table(samples / "iris.csv")
    second = perform(RenameColumn("sepal_length_cm", "length"), first)[0]
    boards = [{"1. LDA": engine.train(table, "species", "lda")} for table in (first, second)]
    assert [board_of(each, second).title for each in boards] == [
        "species in iris.csv, before step 1",
        "species in iris.csv",
    ]
    assert board_of(boards[1], first).title == "species in iris.csv, after 1 step"

"""That sentences are put together rightly. Other tests know a note by its code."""

import pytest


@pytest.mark.parametrize(
    ("content", "text"),
    [
        ("Survey\na,b,c\n1,2,3\n4,5,6\n", "1 row above the table was left out (row 1: “Survey”)."),
        ("a,b\n1,2\n\n\n3,4\n", "2 rows with nothing in any cell were left out (the first is row 3)."),
        (
            "a,b\n1,male\n2,male\n3,MALE\n",
            "In “b”, labels that seem to be spellings of one another were kept apart (1 cell: “MALE”); "
            "merge them if they mean the same.",
        ),
        (
            "a,b\n25/03/2024,01/02/2024\n26/03/2024,01/02/2024\n",
            "In “b”, dates could be month first but were read day first, as in the other columns "
            "(2 cells, such as “01/02/2024”).",
        ),
    ],
)
def test_a_note_reads_as_a_sentence(read, content, text):
    assert [note.text for note in read(content).notes] == [text]

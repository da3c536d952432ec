import pytest

from engine.readers.read import read_table


@pytest.fixture(scope="session")
def read(tmp_path_factory):
    """Saves text or bytes as a file and reads it."""
    folder = tmp_path_factory.mktemp("tables")

    def read(content, name="data.csv", **options):
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(folder / name, **options)

    return read


@pytest.fixture(scope="session")
def read_column(read):
    """The table of a file whose column `x` has these cells."""

    def read_column(cells, separator=","):
        quoted = ['"' + cell.replace('"', '""') + '"' for cell in cells]
        return read(f"row{separator}x\n" + "".join(f"{row}{separator}{cell}\n" for row, cell in enumerate(quoted, 10)))

    return read_column


@pytest.fixture(scope="session")
def shown():
    """A column's cells as the window shows them."""
    return lambda column: [column.text_at(row) for row in range(len(column))]


@pytest.fixture(scope="session")
def noted():
    """The parameters of each note on a table or a result, by its code."""
    return lambda subject: {note.code: note.params for note in subject.notes}

import pytest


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
def said():
    return lambda table: " ".join(map(str, table.notes))

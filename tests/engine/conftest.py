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

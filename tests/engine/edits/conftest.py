import pytest

import engine


@pytest.fixture
def read(tmp_path):
    def read(text, name="t.csv"):
        (tmp_path / name).write_text(text, "utf-8")
        return engine.read_table(tmp_path / name)

    return read

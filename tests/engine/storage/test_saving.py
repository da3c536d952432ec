import errno
import os

import pyarrow as pa
import pytest

from engine.core.errors import InputError, Stopped
from engine.core.work import Work
from engine.export.csv_file import write_csv
from engine.storage.destinations import write_whole

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs links, pipes and permission bits")


@pytest.fixture
def earlier(tmp_path):
    path = tmp_path / "result.csv"
    path.write_bytes(b"earlier")
    return path


def write_new(file):
    file.write(b"new")


def assert_untouched(path):
    assert path.read_bytes() == b"earlier"
    assert list(path.parent.iterdir()) == [path]


def test_the_new_file_replaces_the_old(earlier):
    write_whole(earlier, write_new)
    assert earlier.read_bytes() == b"new"
    assert list(earlier.parent.iterdir()) == [earlier]


@pytest.mark.parametrize(
    ("code", "words"),
    [(errno.ENOSPC, "disk is full"), (errno.EACCES, "read-only"), (errno.EROFS, "read-only"), (errno.EIO, "connected")],
)
def test_a_failure_is_one_sentence_and_keeps_the_old_file(earlier, code, words):
    def fail(file):
        file.write(b"half")
        raise OSError(code, "library message")

    with pytest.raises(InputError, match=f"result.csv.*{words}") as refusal:
        write_whole(earlier, fail)
    assert "library" not in str(refusal.value)
    assert_untouched(earlier)


@posix_only
@pytest.mark.parametrize(
    ("name", "words"),
    [("absent/a.csv", "does not exist"), (".", "is a folder"), ("n" * 300, "too long"), ("a\0b", "another name")],
)
def test_impossible_names_are_refused(tmp_path, name, words):
    with pytest.raises(InputError, match=words):
        write_whole(tmp_path / name, write_new)
    assert not list(tmp_path.iterdir())


def test_a_read_only_file_is_not_replaced(earlier):
    earlier.chmod(0o444)
    with pytest.raises(InputError, match="read-only"):
        write_whole(earlier, write_new)
    assert_untouched(earlier)


@posix_only
def test_links_permissions_and_the_longest_names_survive(earlier):
    link = earlier.with_name("n" * 255)
    link.symlink_to(earlier)
    earlier.chmod(0o600)
    write_whole(link, write_new)
    assert link.is_symlink()
    assert (earlier.read_bytes(), earlier.stat().st_mode & 0o777) == (b"new", 0o600)


@posix_only
def test_only_ordinary_files_are_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(InputError):
        write_whole(tmp_path / "pipe", write_new)
    assert (tmp_path / "pipe").is_fifo()


def test_stopping_keeps_the_old_file(earlier):
    work = Work(lambda fraction, _: work.stop())
    with pytest.raises(Stopped):
        write_csv(earlier, [("n", pa.array([1]))], work)
    assert_untouched(earlier)

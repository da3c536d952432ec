"""How large a file may be, and the refusal of one that cannot be read."""

import psutil

MOST_BYTES = 4 * 10**9
MOST_ROWS = 100_000_000
MOST_COLUMNS = 100_000
MOST_CELLS = 1_000_000_000
MOST_SHEET_CELLS = 100_000_000
LONGEST_CELL = 1_000_000
# The memory that reading takes, where only the size of the file is known.
BYTES_PER_BYTE = 3

# Short rows are padded to the longest, so a small file could otherwise ask for a vast grid.
FREELY_PADDED_CELLS = 20_000_000
MOST_CELLS_PER_BYTE = 20
# A small file that unpacks into gigabytes is damaged, or was made to exhaust the computer.
FREELY_UNPACKED_BYTES = 2 * 10**9
MOST_UNPACKED_PER_BYTE = 500


class Unreadable(Exception):
    """The cause and the remedy, as the rest of a sentence that starts with the file's name.

    It is `fixable` if other options might help, such as another of the workbook's `sheets`, or the encoding that reads
    the `sample` of its bytes.
    """

    def __init__(self, text: str, fixable: bool = False, sheets: tuple[str, ...] = (), sample: bytes = b"") -> None:
        super().__init__(text)
        self.fixable, self.sheets, self.sample = fixable or bool(sheets), sheets, sample


class TooLarge(Unreadable):
    """A random sample of `sample_rows` would fit."""

    def __init__(self, cause: str, sample_rows: int) -> None:
        super().__init__(f"{cause}; read a random sample of its rows, or save fewer rows or columns")
        self.sample_rows = sample_rows


def free_memory() -> int:
    return psutil.virtual_memory().available


def shortage(needed: float, free: int) -> str:
    return f"would need about {needed / 1e9:,.1f} GB of memory, and {free / 1e9:,.1f} GB are free"


def check_memory(needed: float, remedy: str) -> None:
    if needed > (free := free_memory()):
        raise Unreadable(f"{shortage(needed, free)}; {remedy}")


def memory_for(size: int) -> int:
    """The most bytes that a file of this size may take once unpacked or parsed."""
    return FREELY_UNPACKED_BYTES + MOST_UNPACKED_PER_BYTE * size


def seconds_for(size: int) -> float:
    """The most processor time that a library may spend on a file of this size."""
    return 30 + 20 * size / 1e6


def check_packing(packed: int, unpacked: int) -> None:
    if unpacked > memory_for(packed):
        raise Unreadable("would unpack into more than the limit for its size, and may be damaged; export it again")


def check_size(size: int, state: str = "") -> None:
    if size > MOST_BYTES:
        raise Unreadable(f"is larger than the limit of {MOST_BYTES / 1e9:g} GB{state}; save fewer rows or columns")


def check_shape(rows: int, columns: int, size: int) -> None:
    """`size` is the number of bytes that hold these rows."""
    if columns > MOST_COLUMNS:
        raise Unreadable(f"has more than the limit of {MOST_COLUMNS:,} columns; save fewer columns", True)
    if rows > MOST_ROWS:
        raise Unreadable(f"has more than the limit of {MOST_ROWS:,} rows; save fewer rows")
    if rows * columns > MOST_CELLS:
        raise Unreadable(f"has more than the limit of {MOST_CELLS:,} cells; save fewer rows or columns")
    if rows * columns > max(FREELY_PADDED_CELLS, size * MOST_CELLS_PER_BYTE):
        raise Unreadable(f"has a row of {columns:,} cells among far shorter ones; correct or remove that row", True)


def check_cell(length: int) -> None:
    if length > LONGEST_CELL:
        raise Unreadable(
            f"has a cell longer than the limit of {LONGEST_CELL:,} characters; shorten it, or close its quotation marks"
        )

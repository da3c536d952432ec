"""A table's steps, done and undone, in bounded memory."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from weakref import WeakValueDictionary

from engine.core import wording
from engine.core.notes import Note
from engine.core.work import Work
from engine.tables.table import Step, Table

MOST_SPARE_BYTES = 512 * 2**20
MOST_SPARE_VERSIONS = 50


@dataclass(frozen=True, eq=False)
class Track:
    """A history at one moment. `versions[n]` is the table after n steps, or None where it must be made again."""

    versions: tuple[Table | None, ...]
    steps: tuple[Step, ...]
    notes: tuple[Note, ...]
    position: int

    @property
    def source(self) -> Table:
        return self._kept(0)

    @property
    def table(self) -> Table:
        return self._kept(self.position)

    def _kept(self, position: int) -> Table:
        table = self.versions[position]
        assert table is not None
        return table


class History:
    """`table` is `source` after the first `position` of `steps`. The rest have been undone.

    Besides those two, recent versions are kept while they fit. Any other is made again from the nearest before it.
    `earlier` is the history whose reading of the file this one replaced, with the position at which it did so.
    """

    def __init__(self, source: Table) -> None:
        self.source = self.table = source
        self.steps: list[Step] = []
        self.notes: list[Note] = []
        self.position = 0
        self.earlier: tuple[History, int] | None = None
        self._spare: list[Table] = []
        # A version that a run still holds costs nothing more, and coming back to it makes that run current again.
        self._versions: WeakValueDictionary[int, Table] = WeakValueDictionary({0: source})

    @classmethod
    def resumed(cls, track: Track) -> "History":
        history = cls(track.source)
        history.steps, history.notes = list(track.steps), list(track.notes)
        history._versions.update({place: each for place, each in enumerate(track.versions) if each is not None})
        history.move_to(track.position, track.table)
        return history

    def track(self) -> Track:
        versions = tuple(map(self.version, range(len(self.steps) + 1)))
        return Track(versions, tuple(self.steps), tuple(self.notes), self.position)

    def add(self, table: Table, note: Note) -> None:
        """`table` is the present one after one more step, which takes the place of any that were undone."""
        if self.earlier and self.position < self.earlier[1]:
            self.earlier = None
        for position in range(self.position + 1, len(self.steps) + 1):
            self._versions.pop(position, None)
        self._spare = [each for each in self._spare if each in self._versions.values()]
        self.steps[self.position :], self.notes[self.position :] = [table.steps[-1]], [note]
        self.move_to(self.position + 1, table)

    def take_place_of(self, old: "History") -> None:
        """As another reading of the same file. Those before `old` stay in reach of Undo while they fit."""
        self.earlier, size = (old, self.position), old._source_bytes
        while old.earlier and (size := size + old.earlier[0]._source_bytes) <= MOST_SPARE_BYTES:
            old = old.earlier[0]
        old.earlier = None

    @property
    def _source_bytes(self) -> int:
        return sum(column.nbytes for column in self.source.columns)

    @property
    def worth_keeping(self) -> bool:
        """For Undo, after the file has been read in another way."""
        return bool(self.steps) or self._source_bytes <= MOST_SPARE_BYTES

    @property
    def reading_to_undo(self) -> "History | None":
        """The earlier reading, if replacing it was the last thing done."""
        return self.earlier[0] if self.earlier and self.earlier[1] == self.position else None

    def version(self, position: int) -> Table | None:
        """The table after that many steps, if it is still in memory."""
        return self._versions.get(position)

    def position_of(self, table: Table) -> int | None:
        return next((position for position, each in self._versions.items() if each is table), None)

    def remaker(self, position: int) -> Callable[[Work], Table]:
        """A job that makes the table after that many steps."""
        start, table = max((each for each in self._versions.items() if each[0] <= position), key=lambda each: each[0])
        steps = self.steps[start:position]
        return lambda work: replay(steps, table, work)

    def move_to(self, position: int, table: Table) -> None:
        recent = [each for each in (self.table, *self._spare) if each is not table and each is not self.source]
        self.position, self.table, self._versions[position] = position, table, table
        counted = {id(column) for column in (*self.source.columns, *table.columns)}
        self._spare, size = [], 0
        for version in recent[:MOST_SPARE_VERSIONS]:
            own = [column for column in version.columns if id(column) not in counted]
            counted.update(map(id, own))
            size += sum(column.nbytes for column in own)
            if size > MOST_SPARE_BYTES:
                break
            self._spare.append(version)


def table_in_words(table: Table) -> str:
    """For choosing among open tables: 'wards.csv (120 rows, after 2 steps)'."""
    steps = f", after {wording.count(len(table.steps), 'step')}" if table.steps else ""
    return f"{table.name} ({wording.count(len(table), 'row')}{steps})"


def replay(steps: Iterable[Step], table: Table, work: Work) -> Table:
    """The table after these steps, which keep what they learned the first time."""
    from engine.edits.step import perform  # a table that has just been read shows without its libraries

    steps = list(steps)
    for place, step in enumerate(steps):
        table, _ = perform(step, table, work.part(place / len(steps), (place + 1) / len(steps), step.title))
    return table

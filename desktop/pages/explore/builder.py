"""The chart builder: columns go into slots, and the chart that suits them appears."""

import time
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QShowEvent

from desktop.help.manual import picture_topic
from desktop.pages.explore.builder_slots import SLOT_WORDS, ChartKinds, Slots
from desktop.pages.explore.sheet_link import SheetLink
from desktop.pages.pictures.card import PictureArea
from desktop.pages.pictures.option_bar import OptionBar
from desktop.services.context import Context
from desktop.widgets.controls import Control
from desktop.widgets.layouts import column, row
from desktop.widgets.text import icon_button
from engine.api.documents import PictureChoices, is_simple
from engine.api.pictures import (
    CHART_TYPES,
    GAPS,
    SLOTS,
    TABLE_VIEWS,
    Built,
    ChartSpec,
    Subset,
    as_view,
    build,
    spec_for,
    view_of,
)
from engine.core import wording
from engine.core.charts import Chart, Sheet
from engine.core.errors import InputError
from engine.core.settings import Values
from engine.core.work import Sketch

# During a drag, a frame that has taken longer than this gives way to the newer one.
LONGEST_FRAME_SECONDS = 0.5
SKETCH_MS = 90
# Among a project's options for each picture, the key of the slots.
STORED_SLOTS = "slots"


class ChartBuilder(PictureArea):
    """Charts are worked out in the background, and only while it is on show. `kept` gives one for the board."""

    kept = Signal(object)

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._document = context.document
        self.spec = ChartSpec(self._document.column or None)  # the first table may have been opened just now
        self._wishes: dict[str, dict[str, Any]] = {}
        self._history: object = self._document.history
        self._left: dict[object, tuple[ChartSpec, dict[str, dict[str, Any]]]] = {}
        self._stale = self._dragging = False
        self._started, self._target = 0.0, ""
        self._sketch: Sketch | None = None
        self._sketching = QTimer(self, interval=SKETCH_MS)
        self._sketching.timeout.connect(self._show_sketch)
        self._link = SheetLink(self._document, self.sheet)
        self.slots, self.kinds, self.options = Slots(), ChartKinds(), OptionBar()
        help = "Puts this chart beside others that share its selection."
        self.keep = icon_button("view-dashboard-outline", "Add to board", self._keep, help, worded=True)
        self.strip.insertWidget(self.strip.count() - 1, self.keep)
        controls = row(column(self.kinds, None), (self.options, 1), spacing=14)
        self.setLayout(column(self.slots, controls, (self.card, 1), spacing=5))
        self.slots.filled.connect(self._fill)
        self.slots.swapped.connect(lambda: self._change(replace(self.spec, x=self.spec.y, y=self.spec.x, more=())))
        self.kinds.chosen.connect(self.show_view)
        self.options.edited.connect(self._option_edited)
        self._document.history_replaced.connect(self._hand_on)
        self._document.table_opened.connect(self._start_afresh)
        self._document.table_changed.connect(self._follow_table)
        self._document.roles_changed.connect(self._follow_target)

    @property
    def manual(self) -> str:
        return picture_topic(TABLE_VIEWS[self.view_key].label, None) if self.view_key else "exploring.md"

    def show_spec(self, spec: ChartSpec) -> None:
        if spec.view:
            self._wishes[spec.view] = dict(spec.options)
        self._change(spec)

    def show_view(self, key: str, given: Values | None = None) -> None:
        if table := self._document.table:
            try:
                self._change(as_view(table, self.spec, key, given))
            except InputError as refusal:
                self._context.messages.problem.emit(str(refusal))

    def show_columns(self, names: list[str]) -> None:
        if table := self._document.table:
            self._change(spec_for(table, names, self.spec))

    def choices(self) -> PictureChoices:
        options = {
            key: {name: wish for name, wish in each.items() if is_simple(wish)} for key, each in self._wishes.items()
        }
        slots = {slot: getattr(self.spec, slot) for slot in (*SLOTS, "more")}
        return self.with_style(PictureChoices(self.spec.view, options | {STORED_SLOTS: slots}))

    def show_choices(self, choices: PictureChoices) -> None:
        """Format 1 has no slots: each picture's columns are among its options, and the colour is under no key."""
        table, view = self._document.table, choices.view if choices.view in TABLE_VIEWS else ""
        if table is None:
            return
        self._wishes = {key: dict(each) for key, each in choices.options.items() if key in TABLE_VIEWS}
        self.show_style(choices)
        if (slots := choices.options.get(STORED_SLOTS)) is not None:
            names: dict[str, Any] = {slot: slots.get(slot) if slots.get(slot) in table else None for slot in SLOTS}
            more = slots.get("more") if isinstance(slots.get("more"), tuple) else ()
            self._change(ChartSpec(**names, more=tuple(name for name in more or () if name in table), view=view))
        elif view:
            self.show_view(view, {**choices.options.get("", {}), **self._wishes.get(view, {})})

    def showEvent(self, event: QShowEvent) -> None:
        if self._stale:
            self._draw()

    def _hand_on(self) -> None:
        for old, new in self._document.successors.items():
            self._history = new if self._history is old else self._history
            if old in self._left:
                self._left[new] = self._left.pop(old)

    def _start_afresh(self) -> None:
        """A table that was on show before gets its chart back."""
        self._left[self._history] = self.spec, self._wishes
        self._left = {each: kept for each, kept in self._left.items() if each in self._document.histories}
        self._history, self._target = self._document.history, ""
        self.spec, self._wishes = self._left.get(self._history, (ChartSpec(self._document.column), {}))

    def _follow_table(self) -> None:
        if table := self._document.table:
            names = {name: self._document.renamed.get(name, name) for name in self.spec.columns}
            self._context.jobs.drop(self)
            self.show_picture("Working it out…")
            self._change(self.spec.renamed({old: new if new in table else None for old, new in names.items()}))

    def _follow_target(self) -> None:
        """What the Model page is set to predict is kept out of gap filling, until the user says otherwise here."""
        target = next((name for name, role in self._document.roles.items() if role in ("target", "time")), "")
        if target and target != self._target:
            self._target = self._wishes.setdefault(GAPS.key, {})["target"] = target
            if self.view_key == GAPS.key:
                self._draw()

    def _fill(self, slot: str, names: list[str]) -> None:
        if self._document.table is None or any(name not in self._document.table for name in names):
            return
        if len(names) > 1:
            across = self.spec.x
            over_time = slot == "y" and across and self._document.table[across].kind == "date" and across not in names
            self.show_columns([across, *names] if across and over_time else names)
            return
        filled: dict[str, Any] = {slot: next(iter(names), None)}
        if slot in ("x", "y"):  # a picture of the whole table would not show the change
            stays = self.spec.view and CHART_TYPES[self.spec.view].takes
            filled |= {"more": (), "view": self.spec.view if stays else ""}
        self._change(replace(self.spec, **filled))

    def _change(self, spec: ChartSpec) -> None:
        self.spec = replace(spec, options={})
        if table := self._document.table:
            self.slots.show_spec(table, spec)
            self._draw()

    def _option_edited(self, control: Control) -> None:
        self._wishes.setdefault(self.view_key, {})[control.setting.name] = control.value
        recent = time.monotonic() - self._started < LONGEST_FRAME_SECONDS
        if control.setting.slider and recent and self._context.jobs.running(self):
            self._stale = True  # let this frame finish, or a steady drag would never show one
        else:
            self._draw(dragging=control.setting.slider)

    def _draw(self, dragging: bool = False) -> None:
        table = self._document.table
        self._stale, self._dragging = not self.isVisible(), dragging
        if self._stale or table is None:
            return
        key = view_of(table, self.spec)
        spec = replace(self.spec, options=dict(self._wishes.get(key, {})))
        self.options.setEnabled(key == self.view_key)
        self._started = time.monotonic()
        self._context.jobs.start(
            self,
            "Drawing the chart",
            lambda work: build(Subset(table, table), spec, work),
            self._drawn,
            self.show_picture,
        )
        self._sketch = None
        self._sketching.start()

    def _show_sketch(self) -> None:
        """A picture that takes shape is shown as it does. It cannot be exported or pinned until it is done."""
        jobs, table = self._context.jobs, self._document.table
        if not jobs.running(self) or table is None:
            self._sketching.stop()
        elif (sketch := jobs.sketch(self)) and sketch is not self._sketch and self.isVisible():
            chart = replace(sketch(), rows_of=table, selection=self._document.selection)
            if self._sketch is None:
                self.show_picture("")
                self._link.follow(())
                self.keep.setEnabled(False)
                self.kinds.show_kinds([], view_of(table, self.spec))
                self.options.show_options((), {}, {})
                self.caption.setText(chart.caption)
                self.stack.setCurrentWidget(self.chart)
            self._sketch = sketch
            self.chart.show_chart(self.styled(chart))

    def _drawn(self, built: Built) -> None:
        drawing = built.drawing
        self.subject, self.view_key = self._document.table, built.view
        self.kinds.show_kinds(built.suited, built.view)
        self.slots.show_unused(built.unused)
        self.options.setEnabled(True)
        self.show_picture(drawing.picture, keep_view=self._dragging)
        self._link.follow(drawing.picture.table_rows if isinstance(drawing.picture, Sheet) else ())
        self.keep.setEnabled(isinstance(drawing.picture, Chart))
        if unused := [SLOT_WORDS[slot][0] for slot in built.unused if self.picture and slot not in ("x", "y")]:
            self.caption.setText(f"{self.caption.text()} This chart does not use {wording.listed(unused, last='or')}.")
        if drawing.fixes:
            self.fixes.show_fixes(drawing.fixes)
        if self._stale:
            self._draw(dragging=True)
        else:
            automatic = dict(drawing.picture.automatic) if isinstance(drawing.picture, Chart) else {}
            self.options.show_options(drawing.options, drawing.values, automatic)

    def _keep(self) -> None:
        wishes = self._wishes.get(self.view_key, {})
        options = {name: wish for name, wish in wishes.items() if is_simple(wish)}
        self.kept.emit(replace(self.spec, view=self.view_key, options=options))

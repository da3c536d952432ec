"""A list of pictures, the chosen one's options, the picture and its caption. It knows no picture in particular."""

import time
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QBoxLayout, QWidget

from desktop.help.manual import picture_topic
from desktop.pages.pictures.card import PictureArea
from desktop.pages.pictures.listing import PictureList
from desktop.pages.pictures.option_bar import OptionBar
from desktop.plots.layers.points import MOST_MARKERS_IN_A_PANEL
from desktop.services.context import Context
from desktop.widgets.controls import Control
from desktop.widgets.layouts import FlowLayout, row
from engine.api.documents import PictureChoices, is_simple
from engine.api.pictures import Drawing, Thumbnail, View, has_quick_thumbnail, quick_thumbnails, raster, thumbnail_of
from engine.api.tables import Table
from engine.api.training import Run
from engine.core.charts import Chart
from engine.core.work import Work

# Margins, and the gaps between the buttons.
STRIP_SLACK = 30
# A stretch that outweighs any other in the strip. A least width would keep the window from shrinking.
FIRST_CLAIM = 10_000
# During a drag, a frame that has taken longer than this gives way to the newer one.
LONGEST_FRAME_SECONDS = 0.5
# A picture that takes longer is drafted during a drag, and made in full once the slider has rested.
QUICK_SECONDS, REST_SECONDS = 0.025, 0.1
# These mean the same in every picture, so a choice made in one holds in the others.
SHARED_OPTIONS = ("colour",)


class PicturePanel(PictureArea):
    """Pictures are worked out in the background, and only while the panel is on show.

    Unless it is made `with_list`, its owner finds a place for `list`.
    """

    def __init__(self, context: Context, with_list: bool = True) -> None:
        super().__init__(context)
        self._views: list[View[Any]] = []
        self._wishes: dict[tuple[str, str], Any] = {}
        self._awaited = ""
        self._stale = self._dragging = self._drafting = False
        self._started = self._seconds_in_full = 0.0

        self.list = PictureList(context.appearance)
        self.list.chosen.connect(lambda: self._draw(afresh=True))
        self.options = OptionBar()
        self.options.edited.connect(self._option_edited)
        self.options.setContentsMargins(0, 2, 0, 0)
        self._option_line = row(self.options)
        if isinstance(inside := self.card.layout(), QBoxLayout):
            inside.insertLayout(0, self._option_line)
            inside.setContentsMargins(6, 3, 6, 3)
        self.setLayout(row(*([self.list] if with_list else []), (self.card, 1), spacing=8))

    @property
    def view(self) -> View[Any]:
        return self.list.views[self.list.key]

    @property
    def keys(self) -> list[str]:
        return [view.key for view in self._views]

    @property
    def manual(self) -> str:
        task = self.subject.task if isinstance(self.subject, Run) else None
        return picture_topic(self.view.label, task) if self._views else ""

    def show_subject(self, subject: Any, views: Mapping[str, View[Any]]) -> None:
        """The picture that was on show stays chosen if this subject has it too."""
        chosen, self._awaited = self._awaited or (self.view.key if self._views else ""), ""
        for view in self._views if subject is not self.subject else ():
            if view.lasting is not None:
                self._wishes = {
                    at: wish for at, wish in self._wishes.items() if at[0] != view.key or at[1] in view.lasting
                }
        self.subject, self._views = subject, list(views.values())
        self.list.show_views(self._views, chosen)
        self._draw(afresh=True)

    def follow(self, subject: Any) -> None:
        """A subject much like the last, whose picture stays on show until the new one is ready."""
        self.subject = subject
        self.list.forget_thumbnails()
        self._draw()

    def wish(self, key: str, **wishes: Any) -> None:
        """Sets options of a picture, for when it is next drawn."""
        self._wishes |= {_slot(key, name): value for name, value in wishes.items()}

    def show_view(self, key: str, **wishes: Any) -> None:
        self.wish(key, **wishes)
        afresh = key != self.list.key
        self.list.choose(key)
        self._draw(afresh)

    def forget_wishes(self) -> None:
        self._wishes.clear()
        self.show_style(PictureChoices())

    def choices(self) -> PictureChoices:
        options: dict[str, dict[str, Any]] = {}
        for (key, name), wish in self._wishes.items():
            if is_simple(wish):
                options.setdefault(key, {})[name] = wish
        view = self._awaited or (self.view.key if self._views else "")
        return self.with_style(PictureChoices(view, options))

    def show_choices(self, choices: PictureChoices) -> None:
        """A picture that is not listed yet is chosen when the next subject comes."""
        self._wishes = {(key, name): wish for key, each in choices.options.items() for name, wish in each.items()}
        self.show_style(choices)
        self._awaited = "" if choices.view in self.keys else choices.view
        if choices.view in self.keys:
            self.show_view(choices.view)

    def showEvent(self, event: QShowEvent) -> None:
        if self._stale:
            self._draw()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place_options()

    def _place_options(self) -> None:
        """Beside the picture's tools where they fit, as a line of their own is taken from the picture."""
        boxes = self.options.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly)
        wanted = sum(box.sizeHint().width() + FlowLayout.ACROSS for box in boxes if not box.isHidden())
        others = (self.strip.itemAt(place) for place in range(self.strip.count()))
        taken = sum(each.sizeHint().width() for each in others if each and each.widget() is not self.options)
        beside = wanted + taken + STRIP_SLACK <= self.card.width()
        self.options.setVisible(wanted > 0)
        self.options.setMaximumWidth(wanted if beside else self.card.maximumWidth())
        home, other = (self.strip, self._option_line) if beside else (self._option_line, self.strip)
        if home.indexOf(self.options) < 0:
            other.removeWidget(self.options)
            home.insertWidget(0, self.options, FIRST_CLAIM)

    def _option_edited(self, control: Control) -> None:
        self._wishes[_slot(self.view.key, control.setting.name)] = control.value
        if not control.setting.slider:
            self._draw()
            return
        running, taken = self._context.jobs.running(self), time.monotonic() - self._started
        if running and not self._drafting:
            self._seconds_in_full = max(self._seconds_in_full, taken)
        if running and taken < LONGEST_FRAME_SECONDS and self._drafting == self._needs_drafts:
            self._stale = True  # let this frame finish, or a steady drag would never show one
        else:
            self._draw(dragging=True, draft=self._needs_drafts)

    @property
    def _needs_drafts(self) -> bool:
        return self.view.draft is not None and self._seconds_in_full > QUICK_SECONDS

    def _draw(self, afresh: bool = False, dragging: bool = False, draft: bool = False, rest: float = 0) -> None:
        if afresh:
            self._context.jobs.drop(self)
            self._context.jobs.drop(self.list)
            self.list.manual = self.manual
            self.show_picture("Working it out…")
        self._stale, self._dragging = not self.isVisible(), dragging
        if self._stale or not self._views:
            return
        view, subject = self.view, self.subject
        wishes = {name: value for (key, name), value in self._wishes.items() if key in (view.key, "")}
        self.options.setEnabled(not afresh)
        self._started, self._drafting = time.monotonic() + rest, draft

        def draw(work: Work) -> tuple[Drawing, Thumbnail]:
            time.sleep(rest)
            work.check()
            return _attempt(view, subject, wishes, work, draft)

        self._context.jobs.start(self, f"Drawing {view.label}", draw, self._drawn, self.show_picture)

    def _drawn(self, result: tuple[Drawing, Thumbnail]) -> None:
        drawing, thumbnail = result
        if not self._drafting:
            self._seconds_in_full = time.monotonic() - self._started
        automatic = dict(drawing.picture.automatic) if isinstance(drawing.picture, Chart) else {}
        self.options.setEnabled(True)
        self.view_key = self.view.key
        stale, dragging, draft = self._stale, self._dragging, self._drafting
        if stale:  # the next frame is worked out while this one is drawn
            self._draw(dragging=True, draft=self._needs_drafts)
        elif draft:
            self._draw(dragging=True, rest=REST_SECONDS)
        self.show_picture(drawing.picture, keep_view=dragging, draft=draft)
        if drawing.fixes:
            self.fixes.show_fixes(drawing.fixes)
        if not (stale or draft):
            self.options.show_options(drawing.options, drawing.values, automatic)
            if not self._dragging:
                self._place_options()
            self.list.show_thumbnails({self.view_key: thumbnail})
            self._make_thumbnails()

    def _make_thumbnails(self) -> None:
        """For the group on show, and only once its chosen picture is up."""
        subject, listing = self.subject, self.list
        lacking = [listing.views[key] for key in listing.items if key not in listing.thumbnails]
        if any(has_quick_thumbnail(view, subject) for view in lacking):
            self._context.jobs.start(listing, "", partial(quick_thumbnails, lacking, subject), listing.show_thumbnails)


def _attempt(
    view: View[Any], subject: Any, wishes: Mapping[str, Any], work: Work, draft: bool
) -> tuple[Drawing, Thumbnail]:
    """The drawing, whose chart knows the table that its rows are in."""
    drawing = view.attempt(subject, wishes, work, draft)
    thumbnail = () if draft else thumbnail_of(drawing.picture)
    table = subject.dataset.table if isinstance(subject, Run) else subject
    if not isinstance(chart := drawing.picture, Chart) or not isinstance(table, Table):
        return drawing, thumbnail
    table = chart.rows_of or table
    if len(table) > MOST_MARKERS_IN_A_PANEL:
        raster.warm_up()
    return replace(drawing, picture=replace(chart, rows_of=table)), thumbnail


def _slot(view: str, option: str) -> tuple[str, str]:
    return ("" if option in SHARED_OPTIONS else view), option

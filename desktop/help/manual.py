"""The manual's pages and sections, and finding things in them.

An address is a page's file, perhaps with `#` and a heading as links spell it, or `?` and words to point out there.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from desktop.platform.locations import DOCS
from engine.core.tasks import Task

FIRST_PAGE = "index.md"
GLOSSARY = "glossary.md"
# Written for programmers and reviewers, so they come last in a search.
FOR_SPECIALISTS = ("programming.md", "published.md")
SMALL_WORDS = {"a", "an", "the", "is", "do", "does", "i", "my", "how", "what", "to", "of", "can", "should"}
_ON_RUNS = ("explaining.md", "judging.md", "searching.md", "model-pictures.md", "modelling.md")
_ON_OTHER_TASKS = "survival-and-clusters.md"


@dataclass(frozen=True)
class ManualSection:
    page: str
    heading: str
    text: str

    def address(self, words: str = "") -> str:
        page = f"{self.page}?{words}" if words else self.page
        return f"{page}#{anchor(self.heading)}"


def anchor(heading: str) -> str:
    return re.sub(r"[^\w\- ]", "", heading).strip().lower().replace(" ", "-")


@cache
def titles() -> dict[str, str]:
    """By file: the pages that the first one lists, in its order."""
    links = re.findall(r"^- \[([^\]]+)\]\(([\w-]+\.md)\)", (DOCS / FIRST_PAGE).read_text(encoding="utf-8"), re.M)
    return {FIRST_PAGE: "First steps"} | {file: title for title, file in links}


@cache
def sections() -> tuple[ManualSection, ...]:
    found = []
    for page in titles():
        text = re.sub(r"\]\([^)]*\)", "]", (DOCS / page).read_text(encoding="utf-8"))
        # A comment in an example is no heading.
        text = re.sub(r"```.*?```", lambda code: code[0].replace("#", ""), text, flags=re.S)
        parts = re.split(r"^#+ (.+)$", text, flags=re.M)
        found += [ManualSection(page, heading, body) for heading, body in zip(parts[1::2], parts[2::2], strict=True)]
    return tuple(found)


def patterns(query: str) -> list[str]:
    """One for each word. It finds the start of a word, in the singular too, and in British spelling."""
    words = re.findall(r"\w+", query.lower())
    stems = (re.sub(r"(?<=\w{3})s$", "", word) for word in [w for w in words if w not in SMALL_WORDS] or words)
    return [r"\b" + stem.replace("z", "[sz]").replace("or", "ou?r") for stem in stems]


def search(query: str) -> list[ManualSection]:
    """The sections that hold every word: first those that define them or are named for them."""
    wanted = [re.compile(each, re.I) for each in patterns(query)]

    def rank(section: ManualSection) -> tuple[bool, bool, bool, int]:
        terms = re.findall(r"^\*\*(.+?)\*\*", section.text, re.M) if section.page == GLOSSARY else []
        return (
            section.page not in FOR_SPECIALISTS,
            all(each.search(section.heading) for each in wanted),
            any(all(each.search(term) for each in wanted) for term in terms),
            min(len(each.findall(section.text)) for each in wanted),
        )

    holding = [s for s in sections() if wanted and all(each.search(f"{s.heading} {s.text}") for each in wanted)]
    return sorted(holding, key=rank, reverse=True)


def about(name: str, pages: Sequence[str]) -> str:
    """Where those pages explain a picture or a method: under a heading, in a table, or in passing. Empty if nowhere."""
    among = [section for page in pages for section in sections() if section.page == page]
    named = rf"(?:^|, | and ){re.escape(name)}(?:$|,| and | \()"
    for section in among:
        if re.search(named, section.heading, re.I):
            return section.address()
    for mention in (r"^\| (.+?) \|", r"\*([^*]+)\*(?=[^*]|\*[^*]|$)"):
        for section in among:
            if any(re.search(named, " ".join(each.split())) for each in re.findall(mention, section.text, re.M)):
                return section.address(name)
    return ""


def picture_topic(label: str, task: str | None) -> str:
    """`task` is that of the run shown, or None for a picture of a table."""
    if task is None:
        return about(label, ("fitting.md", "exploring.md"))
    return about(label, (_ON_OTHER_TASKS, *_ON_RUNS) if task in (Task.SURVIVAL, Task.CLUSTERING) else _ON_RUNS)

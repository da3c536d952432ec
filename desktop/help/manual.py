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


def terms(query: str) -> list[list[str]]:
    """Its words, each alone or in a phrase: between quotes, joined by hyphens, or held by a letter as in "t test"."""
    found: list[list[str]] = []
    for term in re.findall(r'"[^"]*"|[^\s"]+', re.sub("[“”„]", '"', query.lower())):
        if not (words := re.findall(r"[^\W_]+", term)):
            continue
        if found and len(found[-1]) == 1 and _is_letter(found[-1][0]):
            found[-1] += words
        else:
            found.append(words)
    if len(found) > 1 and len(found[-1]) == 1 and _is_letter(found[-1][0]):  # the next word, still being typed
        found[-2:] = [found[-2] + found[-1]]
    return [words for words in found if " ".join(words) not in SMALL_WORDS] or found


def _is_letter(word: str) -> bool:
    return len(word) == 1 and word.isascii() and word.isalpha() and word not in SMALL_WORDS


def patterns(query: str) -> list[str]:
    """One for each term. It finds the start of a word, in the singular too, and in British spelling."""
    return list(map(_pattern, terms(query)))


def _pattern(words: list[str]) -> str:
    stems = [re.sub(r"(?<=\w{3})s$", "", word).replace("z", "[sz]").replace("or", "ou?r") for word in words]
    if len(words[0]) == 1 and words[0].isascii():  # as a word of its own, which the t of "don't" is not
        stems[0] = rf"(?<!['’]){stems[0]}" + r"\b" * (len(words) == 1)
    return r"(?<![^\W_])" + r"s?[\W_]{0,3}".join(stems)


def _as_phrase(query: str) -> str:
    return '"{}"'.format(" ".join(re.findall(r"[^\W_]+", query)))


def marked_address(section: ManualSection, query: str) -> str:
    """It points out the whole query where the section has it as a phrase, and otherwise each term."""
    phrase = _as_phrase(query)
    if all(re.search(each, f"{section.heading} {section.text}", re.I) for each in patterns(phrase)):
        return section.address(phrase)
    return section.address(" ".join(_as_phrase(" ".join(words)) for words in terms(query)))


def search(query: str) -> list[ManualSection]:
    """The sections that hold every term: first those that are named for them, define them or have them in a row."""
    wanted = [re.compile(each, re.I) for each in patterns(query)]
    phrase = re.compile("".join(patterns(_as_phrase(query))), re.I)

    def rank(section: ManualSection) -> tuple[bool, bool, bool, bool, int]:
        defined = re.findall(r"^\*\*(.+?)\*\*", section.text, re.M) if section.page == GLOSSARY else []
        return (
            section.page not in FOR_SPECIALISTS,
            all(each.search(section.heading) for each in wanted),
            any(all(each.search(term) for each in wanted) for term in defined),
            bool(phrase.search(section.text)),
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


def analysis_topic(question: str) -> str:
    return about(question, ("comparing.md", "regression.md", "time-to-event.md", "scales-and-forecasts.md"))


def picture_topic(label: str, task: str | None) -> str:
    """`task` is that of the run shown, or None for a picture of a table."""
    if task is None:
        return about(label, ("fitting.md", "exploring.md"))
    return about(label, (_ON_OTHER_TASKS, *_ON_RUNS) if task in (Task.SURVIVAL, Task.CLUSTERING) else _ON_RUNS)

"""Column names from the rows of headings, of which a survey's export has two or three."""

import re
import unicodedata

import numpy as np
import pyarrow as pa

from engine.readers.excerpt import EMPTY, GAP, WORD, Excerpt
from engine.tables.cells.spellings import unwrapped
from engine.tables.cells.words import folded

_ONLY_ANSWER = re.compile(
    r"(?i)(?:open-ended |offene |open )?(?:response|antwort|antwoord|reactie|respuesta|réponse|resposta|risposta)"
    r"(?: (?:abierta|ouverte|aberta|aperta))?"
)
_QUESTION_MARKS = ("?", "？", "؟")


def cleaned(cells: list[str]) -> list[str]:
    names = [unicodedata.normalize("NFC", re.sub(r"\s*[\r\n]\s*|\xa0", " ", name)) for name in cells]
    if any(name.startswith(("'", "=")) for name in names):
        names = unwrapped(pa.array(names)).to_pylist()
    if not re.match(r"(?i)# ?of\b", names[0]):
        names[0] = re.sub(r"^(?:#{2,} ?|# )(?=.)", "", names[0])
    return names


def grouped(groups: list[str], names: list[str]) -> list[str] | None:
    """Names that repeat, told apart by headings that each span several of them: "Before sys", "After sys"."""
    named = [name for name in names if name]
    if len(set(named)) == len(named) or len(set(filter(None, groups))) < 2:
        return None
    joined, group = [], ""
    for heading, name in zip(groups, names, strict=True):
        group = " ".join(heading.split()) or group
        joined.append(name if name == group else f"{group} {name}".strip() if name or heading else "")
    named = [name for name in joined if name]
    return joined if len(set(named)) == len(named) else None


def with_parts(questions: list[str], parts: list[str]) -> list[str]:
    """A question that spans several columns is joined to the part that each of them holds."""
    names, question = [], ""
    for own, part, following, next_part in zip(questions, parts, [*questions[1:], "."], [*parts[1:], ""], strict=True):
        question, spans = own or question, not own or (next_part and not following)
        names.append(f"{question} {part}".strip() if spans and part and not _ONLY_ANSWER.fullmatch(part) else own)
    return names


def holds_parts(top: Excerpt, index: int) -> bool:
    """Whether the row lists the parts of the questions above it. It is then empty under the respondents' IDs."""
    if not 0 < index < len(top.rows) - 1 or top.rows[index] != top.rows[index - 1] + 1:
        return False
    questions, parts, data = top.texts[index - 1], top.texts[index], top.texts[index + 1 :]
    filled, first = parts != "", int((parts != "").argmax())
    if not np.isin(top.looks[index - 1 : index + 1], (EMPTY, GAP, WORD)).all():
        return False
    if not (first and (questions[: first + 1] != "").all() and (data[:, 0] != "").mean() >= 0.9):
        return False
    unseen = parts[filled & ~(data == parts).any(axis=0)].tolist()
    spanning = (filled & (questions == "")).any()
    return bool(spanning or len(set(unseen)) < len(unseen) or any(map(_ONLY_ANSWER.fullmatch, unseen)))


def words_the_names(top: Excerpt, index: int) -> bool:
    """Whether the row gives the names above it again in words, as “Start Date” for StartDate, and Q1 its question."""
    if not 0 < index < len(top.rows) - 1 or top.filled[index] < top.filled[index - 1]:
        return False
    names, words = top.texts[index - 1], top.texts[index]
    alike = sum(
        bool(name) and folded(name).replace(" ", "") == folded(word).replace(" ", "")
        for name, word in zip(names, words, strict=True)
    )
    below = top.texts[index + 1 :]
    asked = sum(
        len(word) > 1 and word.endswith(_QUESTION_MARKS) and not any(cell.endswith(_QUESTION_MARKS) for cell in others)
        for word, others in zip(words, np.vstack([names, below]).T, strict=True)
    )
    under_names = top.filled[index] == top.filled[index - 1] and np.isin(top.looks[index], (EMPTY, WORD)).all()
    worded = 2 <= alike < top.filled[index] or (asked >= 2 and under_names)
    return is_import_ids(top, index + 1) or bool(worded and not (below == words)[:, words != ""].any())


def is_import_ids(top: Excerpt, index: int) -> bool:
    return index < len(top.rows) and all(re.match(r"\{.ImportId.:", cell) for cell in top.cells(index))

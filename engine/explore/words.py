"""A text column's common words, overall and by group."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.core import wording
from engine.core.charts import Axis, Bars, Chart, Members
from engine.core.errors import InputError
from engine.core.sampling import sample_rows
from engine.core.settings import Setting, Values, choices
from engine.core.views import View, pick
from engine.core.work import Work
from engine.explore.columns import colour_option
from engine.explore.multiples import Multiples, Plotted, split_option
from engine.explore.slot_roles import SlotRole
from engine.preprocessing.text.corpus import Counter, read_texts, recurring_terms
from engine.preprocessing.text.recognising import is_free_text, wordiness
from engine.preprocessing.text.tokens import STEM_MARK, UNSPACED
from engine.tables.cells.spellings import mask, matches
from engine.tables.table import Table

MOST_WORDS, MOST_BARS, FEWEST_WORDS = 20, 48, 6
ROWS_SAMPLED, MOST_TERMS = 20_000, 50_000
WIDTH = 0.8
TEXT = SlotRole(wordiness, is_free_text)

# By language. Those of the language that has most of the texts' words are skipped. “Not” and its kin stay.
_LITTLE_WORDS = (
    "a about after all also am an and any are as at be because been before being but by can could did do does for "
    "from had has have he her here him his how i i'd i'll i'm i've if in into is it its just me more my of on one or "
    "our out she so some than that the their them then there these they this those to up us was we were what when "
    "which while who will with would you your",
    "aber als am an auch auf aus bei bin bis das dass dem den der des die diese dieses du ein eine einem einen einer "
    "er es für hat hatte habe ich ihr im in ist man mich mir mit nach noch oder sich sie sind so um und von war was "
    "wenn wie wir wird zu zum zur",
    "a à ai au aux avec c ce ces cette d dans de des du elle en est et été il ils j je l la le les lui m ma mais me "
    "mon n ne nous on ou par pour qu que qui s sa se ses son sont sur un une vous y",
    "a al como con de del el en es esta este fue ha la las le lo los me mi para pero por que se su sus un una y yo",
    "a ao as com da das de do dos e é em eu foi mas me na no o os para por que se um uma",
    "a al che con da del della di e è gli ha ho i il in l la le lo ma mi per si sono su un una",
    "aan al als bij dan dat de die dit een en er had heb heeft het hij ik in is je maar me met na naar of om ook op "
    "te uit van voor was wat ze zijn",
    "а бы был была было в во вы да для до же за и из к как мне мы на но о он она они от по с так то у что это я",
    "और एक का कि की के को तो था थी थे ने पर भी में मैं यह वह से है हैं हो",
    "أن إلى التي الذي إن أو ذلك على عن في كان كانت ما مع من هذا هذه هو هي و",
)
_SHOW = Setting(
    "terms", "Show", "Pairs are words side by side.", "choice", "words", choices=choices(words="Words", pairs="Pairs")
)
_ORDER = Setting(
    "order",
    "Choose",
    "The words in most rows, or those that set a group apart.",
    "choice",
    "common",
    choices=choices(common="Commonest", different="Most different"),
)
_LITTLE = Setting("little", "Little words", "Also counts words such as “the” and “of”.", kind="flag", default=False)


def _options(table: Table) -> tuple[Setting, ...]:
    texts = sorted(filter(wordiness, table.columns), key=lambda each: not is_free_text(each))
    if not texts:
        raise InputError("This picture needs free text in which words recur; a kind can be changed on the Data page.")
    column = pick("column", "Column", "The text whose words are counted.", [each.name for each in texts])
    return column, colour_option(table), split_option(table), _SHOW, _LITTLE


def _further(table: Table, chosen: Values) -> tuple[Setting, ...]:
    return (_ORDER,) if chosen["colour"] or chosen["split"] else ()


def _candidates(keys: np.ndarray, chosen: Values, work: Work) -> pa.Array:
    terms = recurring_terms(keys, 2, MOST_TERMS, work)
    # Without spaces, a word is most often two characters.
    unspaced = matches(terms, rf"^[{UNSPACED}]")
    whole = ~matches(terms, rf"^[เ-ไເ-ໄ]?[{UNSPACED}]\p{{M}}*[ะาະາ]*$|{STEM_MARK}$")
    pairs = matches(terms, " ")
    terms = terms.filter(pa.array(whole & (pairs | unspaced if chosen["terms"] == "pairs" else ~pairs)))
    if chosen["little"] or not len(terms):
        return terms
    parts = pc.split_pattern(terms, " ")
    rows, owners = np.bincount(Counter(terms).counts(keys, work).indices), parts.value_parent_indices().to_numpy()
    marks = (mask(pc.is_in(parts.flatten(), value_set=pa.array(each.split()))) for each in _LITTLE_WORDS)
    little = max(marks, key=lambda marked: rows[owners[marked]].sum())
    return terms.filter(pa.array(np.bincount(owners, little) == 0))


def _words(table: Table, chosen: Values, work: Work) -> Chart:
    column = table[chosen["column"]]
    rows, grouped = np.flatnonzero(~column.gaps), bool(chosen["colour"] or chosen["split"])
    keys, some = read_texts(column)[0][rows], sample_rows(len(rows), ROWS_SAMPLED, 0)
    if not len(rows) or not len(terms := _candidates(keys[some], chosen, work.part(0, 0.8))):
        raise InputError(f"Nothing of this kind recurs in {wording.quoted(column.name)}; show words, or little ones.")
    multiples, groups = Multiples(table, chosen, Plotted(rows)), np.empty(len(rows), np.int64)
    for place, series in enumerate(multiples):
        groups[series.own] = place
    sample = Counter(terms).counts(keys[some], work.quiet()).tocoo()
    totals = np.bincount(sample.col, minlength=len(terms))
    merits = 1.0 * totals
    if chosen.get("order") == "different":  # Pearson's chi-squared, of groups against having the word
        cells, found = np.unique(sample.col + len(terms) * groups[some][sample.row], return_counts=True)
        squares = np.bincount(cells % len(terms), found**2 / np.bincount(groups[some])[cells // len(terms)])
        merits = (squares * len(some) / totals - totals) / np.maximum(1 - totals / len(some), 1e-9)
    count = int(np.clip(MOST_BARS // multiples.colour_count, FEWEST_WORDS, MOST_WORDS))
    terms = terms.take(np.argsort(-merits, kind="stable")[:count])
    counts, names = Counter(terms).counts(keys, work.part(0.8, 1)), tuple(terms.to_pylist())
    width = WIDTH / multiples.colour_count
    for series in multiples:
        own = counts[series.own].tocoo()
        lengths = np.bincount(own.col, minlength=len(names)) * (100 / len(series.own) if grouped else 1.0)
        places = np.arange(len(names)) + width * (series.shade + 0.5) - WIDTH / 2
        bars = Bars(places, lengths, width, series.name, series.colour, True)
        multiples.add(series.panel, replace(bars, members=Members(rows[series.own][own.row], own.col)))
    first = int(np.count_nonzero(counts.indices == 0))
    lead = "The groups differ most in" if chosen.get("order") == "different" else "The commonest is"
    remarks = [
        "" if chosen["little"] else "Little words such as “the” are left out.",
        f"{wording.count(column.gap_count, 'row')} without a text left out." if column.gap_count else "",
        f"The words were chosen on {len(some):,} rows, and counted in all." if len(some) < len(rows) else "",
    ]
    chart = Chart(
        f"Words of {column.name}" + (f" by {chosen['colour']}" if chosen["colour"] else ""),
        Axis("Share of the group's texts (%)") if grouped else Axis("Rows with it", "whole"),
        Axis("Word" if chosen["terms"] == "words" else "Pair", "category", names, reverse=True),
        (),
        f"{lead} {wording.quoted(names[0])}, which is in {first:,} of {wording.count(len(rows), 'text')} "
        f"({wording.percent(first / len(rows))}).",
        footnote=" ".join(filter(None, remarks)),
    )
    return multiples.chart(chart)


WORDS = View("words", "Words", "The common words of a free text, overall or by group.", _words, _options, _further)

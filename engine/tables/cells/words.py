"""Words for yes and no, and for no answer, in the main European languages."""

import re
import unicodedata

NOT_TICKED = "not ticked"
NONE_CHOSEN = "(none)"

_YES = (
    "1 1.0 yes y true t ja j wahr oui o vrai si s sim verdadero verdadeiro vero waar tak ano igen kylla evet да ναι "
    "x ✓ ✔ ☑ ☒ ✅ √ checked ticked selected"
)
_NO = "0 0.0 no n false f nein falsch non faux nao falso nee onwaar nie ne nem nej nei ei hayır нет οχι ☐ unchecked"
_TRUTHS = dict.fromkeys(_YES.split(), True) | dict.fromkeys([*_NO.split(), NOT_TICKED, "not selected"], False)
_NO_ANSWER = re.compile(
    r"n ?a|k ?a|ns ?n[cr]|nsp|dk|other|unknown|unsure|missing|refused|no (?:opinion|answer|response)|prefer not.*"
    r"|(?:i )?(?:dont|do not|cant|cannot) (?:know|say|tell|remember).*|not (?:applicable|known|stated|answered|sure)"
    r"|does not apply|(?:ich )?weiss (?:es )?nicht|keine (?:angabe|antwort|meinung)|unbekannt|(?:je )?ne sai[st] pas"
    r"|sans (?:avis|opinion|objet)|ne se prononce pas|no (?:lo )?(?:se|sabe|contesta|aplica).*|non (?:so|sa|risponde)"
    r"|nao (?:sei|sabe|se aplica).*|weet (?:ik )?niet|geen mening|n ?v ?t|nie wiem|trudno powiedziec|vet (?:ej|inte)|"
)


def folded(text: str) -> str:
    """Without capitals, accents or punctuation."""
    letters = (
        text.lower()
        if text.isascii()
        else "".join(
            each for each in unicodedata.normalize("NFKD", text.casefold()) if unicodedata.combining(each) == 0
        )
    )
    return " ".join(re.findall(r"[^\W_]+", re.sub("['’]", "", letters)))


def truth(label: str) -> bool | None:
    """Whether it says yes or no, if it says either."""
    bare = label.strip().casefold().removesuffix("\ufe0f")
    return _TRUTHS.get(bare if not bare.isalpha() else folded(bare))


def is_no_answer(label: str) -> bool:
    return bool(_NO_ANSWER.fullmatch(folded(label)))


def words_of(name: str) -> list[str]:
    """Those of a column's name, however they were joined."""
    return folded(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)).split()

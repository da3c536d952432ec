"""Words in a column's name that hint at what it holds. They only settle what the values leave open."""

import re
import unicodedata

from engine.preprocessing.screening import name_words


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# With their plurals, for the verdict.
SUBJECTS = {
    **{
        word: f"{word}s"
        for word in _words(
            "patient subject participant respondent volunteer donor customer client user student pupil employee "
            "player speaker household animal rat individual"
        )
    },
    "person": "people",
    "child": "children",
    "mouse": "mice",
    **dict.fromkeys(
        _words("pt mrn paciente paziente pacjent pacient patienten potilas hasta пациент 患者"), "patients"
    ),
    **dict.fromkeys(_words("subj sujet sujeto soggetto proband teilnehmer deelnemer participante 被験者"), "subjects"),
    **dict.fromkeys(_words("kunde kunden cliente klient klant клиент"), "customers"),
}
# Later rows will come from the same ones.
PLACES = _words(
    "shop store branch outlet ward unit site clinic hospital department dept region county district city town zip "
    "zipcode postcode postal plz product prod item category make brand model filiale laden station abteilung stadt "
    "produkt magasin service ville produit tienda sucursal ciudad producto negozio reparto loja winkel afdeling sklep "
    "butik магазин"
)
# Many subjects share each, and later ones will too.
SORTS = _words(
    "diagnosis diagnoses icd procedure drug medication job occupation profession nationality language ethnicity "
    "religion diagnose beruf diagnostico ocupacion diagnosi"
)
MONTHS = _words("month monat mois mes mese maand miesiac mesic manad maned kuukausi месяц 月")
CLOCKS = MONTHS | _words(
    "time timestamp day week quarter period zeit tag woche quartal periode jour semaine trimestre dia semana periodo "
    "giorno settimana dag vecka uge dzien tydzien день неделя 日 週"
)
# Such a date or year is a trait of the row's subject, not the moment of the row.
ORIGINS = _words(
    "birth born dob birthday birthdate yob age built build construction remod remodel renovated model make vintage "
    "manufacture manufactured founded geburt geburtsdatum geburtstag geburtsjahr geboren baujahr naissance nacimiento "
    "nascita nascimento geboortedatum geboortejaar urodzenia рождения 生年月日"
)
COUNTS = _words(
    "freq frequency count counts n cases anzahl haufigkeit effectif frequence frecuencia recuento frequenza "
    "frequencia aantal antal liczba частота 度数 人数"
)


def words_of(name: str) -> set[str]:
    """In lower case and without accents. 'patientid' gives two."""
    plain = re.sub("[\u0300-\u0305\u0307-\u036f]", "", unicodedata.normalize("NFD", name))
    return set(name_words(re.sub(r"(?i)(?<=[a-z]{4})(id|nr)$", r" \1", unicodedata.normalize("NFC", plain))))

"""The question of how long until an event, and its options."""

from dataclasses import replace

from engine.analyses.analysis import Analysis
from engine.analyses.choices import column_option, is_grouping, is_number
from engine.analyses.survival.answer import answer_survival
from engine.analyses.survival.cohort import INDEPENDENT, positive_option
from engine.core.settings import Setting, choices
from engine.core.views import pick
from engine.predictors.model import TIMES
from engine.tables.table import Table
from engine.validation.events import could_be_event

_LOOKS = (
    Setting("bands", "Show the 95% bands", "They are drawn for up to four groups.", "flag", True, advanced=True),
    Setting(
        "rising",
        "Draw the curves upwards",
        "Shows the share that has had the event, which suits rare events.",
        "flag",
        False,
        advanced=True,
    ),
    Setting(
        "interval",
        "Intervals",
        "Log-log intervals hold up better in small groups. Log intervals are those that R gives.",
        "choice",
        "log_log",
        choices=choices(log_log="Log-log", log="Log"),
        advanced=True,
    ),
)


def _options(table: Table) -> tuple[Setting, ...]:
    subjects = [INDEPENDENT, *(each.name for each in table.columns if each.kind != "date")]
    subject = pick("subject", "Subjects", "Who each row is about, if some have several.", subjects, none="Automatic")
    return (
        column_option(
            table, "time", "Time", "How long each row was followed: to the event, or until last seen.", is_number
        ),
        column_option(table, "event", "Event", "Whether the event ended that time.", could_be_event),
        column_option(
            table,
            "group",
            "Groups",
            "Gives a curve for each. A number with many values is cut into quarters.",
            lambda column: is_number(column) or is_grouping(column),
            "(none)",
        ),
        replace(TIMES, help="Gives the share still free of the event at each, as in 365 730. Use the unit of Time."),
        replace(subject, advanced=True),
        *_LOOKS,
    )


SURVIVAL_ANALYSES = (
    Analysis(
        "survival",
        "How long until it happens?",
        "The time to a death, a relapse or a failure, when some rows have not had it yet.",
        ("Kaplan-Meier", "Log-rank test", "Survival curve", "Median survival", "Numbers at risk", "Time to event"),
        "stairs-down",
        answer_survival,
        _options,
        ("time", "event"),
        lambda table, chosen: (positive_option(table[chosen["event"]]),),
    ),
)

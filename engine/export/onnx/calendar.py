"""The parts of a date in Unix seconds. A gap stays a gap."""

from engine.export.onnx.graph import Value
from engine.tables.column import DAY

DAYS_IN_400_YEARS = 146_097.0
# Years that start in March end with their leap day, which makes the months regular.
DAYS_FROM_MARCH_OF_YEAR_0 = 719_468.0


def remainder(values: Value, divisor: float) -> Value:
    return values - (values / divisor).floor() * divisor


def hour(seconds: Value) -> Value:
    return remainder((seconds.floor() / 3_600.0).floor(), 24.0)


def weekday(seconds: Value) -> Value:
    """From 0 for Monday."""
    return remainder(_days(seconds) + 3.0, 7.0)


def year_month_day(seconds: Value) -> tuple[Value, Value, Value]:
    """Months and days count from 1."""
    quarters = (_days(seconds) + DAYS_FROM_MARCH_OF_YEAR_0) * 4.0 + 3.0
    century = (quarters / DAYS_IN_400_YEARS).floor()
    quarters = (remainder(quarters, DAYS_IN_400_YEARS) / 4.0).floor() * 4.0 + 3.0
    year = century * 100.0 + (quarters / 1_461.0).floor()
    fifths = (remainder(quarters, 1_461.0) / 4.0).floor() * 5.0 + 2.0
    since_march = (fifths / 153.0).floor()
    day = (remainder(fifths, 153.0) / 5.0).floor() + 1.0
    return year + (since_march >= 10.0).double(), remainder(since_march + 2.0, 12.0) + 1.0, day


def _days(seconds: Value) -> Value:
    return (seconds.floor() / float(DAY)).floor()

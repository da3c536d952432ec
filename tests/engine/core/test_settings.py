import pytest

from engine import InputError
from engine.core.settings import Setting, choices

WHOLE = Setting("trees", "Trees", "", kind="whole", default=5, low=1, high=5_000, auto="no limit")
NUMBER = Setting("rate", "Rate", "", kind="number", default=0.1, low=0, high=10_000)
CHOICE = Setting("kind", "Kind", "", kind="choice", default="l2", choices=choices(l2="Ridge", none="None"))
FLAG = Setting("on", "On", "", kind="flag", default=True)


@pytest.mark.parametrize(
    ("setting", "typed", "value"),
    [
        (WHOLE, " 20 ", 20),
        (WHOLE, "1,000", 1_000),
        (WHOLE, 3.0, 3),
        (WHOLE, "", None),
        (WHOLE, "No limit", None),
        (NUMBER, "1e-4", 0.0001),
        (NUMBER, "0,001", 0.001),
        (NUMBER, "2,5", 2.5),
        (NUMBER, "1.500", 1.5),
        (WHOLE, "2.0", 2),
        (CHOICE, "L2", "l2"),
        (CHOICE, "ridge", "l2"),
        (FLAG, "No", False),
    ],
)
def test_values_are_read_as_people_type_them(setting, typed, value):
    checked = setting.check(typed)
    assert (checked, type(checked)) == (value, type(value))


@pytest.mark.parametrize(
    ("setting", "typed"),
    [
        (WHOLE, 2.5),
        (WHOLE, "1.000"),
        (WHOLE, True),
        (WHOLE, [1]),
        (NUMBER, "1,500"),
        (NUMBER, "inf"),
        (NUMBER, ""),
        (CHOICE, []),
        (FLAG, 2),
    ],
)
def test_anything_else_is_refused_by_the_settings_name(setting, typed):
    with pytest.raises(InputError, match=setting.label):
        setting.check(typed)

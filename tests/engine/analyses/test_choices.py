import pandas as pd
import pytest

from engine.analyses.choices import Levels
from tests.invented import table_of


@pytest.mark.parametrize(
    ("labels", "reference"),
    [
        (["II", "II", "I", "III"], "I"),
        (["Stage IV", "Stage IV", "Stage IIb"], "Stage IIb"),
        (["drug", "drug", "Placebo"], "Placebo"),
        (["east", "west", "west"], "west"),
    ],
)
def test_the_reference_is_the_lowest_grade_or_absence_or_the_commonest(labels, reference):
    assert Levels.of(table_of(arm=pd.Categorical(labels))["arm"]).usual_reference == reference

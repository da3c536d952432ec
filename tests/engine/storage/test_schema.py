from dataclasses import fields

import pytest

from engine.core.charts import Chart, Sheet
from engine.predictors.predictor import Predictor
from engine.storage.schema import FAMILIES, PREDICTORS, RECORDS


@pytest.mark.parametrize("kind", RECORDS, ids=lambda kind: kind.__name__)
def test_no_field_is_lost_in_saving(kind):
    interactive = {"fixes", "rows_of"} if kind in (Chart, Sheet) else set()  # a pin has neither
    assert set(RECORDS[kind].attributes.values()) == {each.name for each in fields(kind) if each.init} - interactive


@pytest.mark.parametrize("family", FAMILIES)
def test_each_kind_in_a_family_has_a_tag_of_its_own(family):
    tags = [record.tag for record in FAMILIES[family].values()]
    assert all(tags) and len(set(tags)) == len(tags)


def test_every_predictor_can_be_stored():
    assert {kind for kind in Predictor.__subclasses__() if kind.__module__.startswith("engine.")} <= set(PREDICTORS)

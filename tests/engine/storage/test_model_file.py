import contextlib
import io
import json
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st

import engine
from engine.predictors.ensembles import Blend
from engine.storage.schema import ADJUSTMENTS, PREDICTORS
from tests.archives import as_member, members, with_altered_array, with_altered_description, write_members
from tests.invented import train_mixed

STORED = Path(__file__).parent / "stored"
MODELS = sorted(STORED.glob("*.fsmodel"))
TREES = [path for path in MODELS if any(word in path.name for word in ("forest", "boost"))]


@cache
def new_rows():
    return engine.read_table(STORED / "rows.csv")


def rewritten(folder, contents):
    return write_members(folder / "changed.fsmodel", contents)


def load_and_predict_or_refuse(path):
    with contextlib.suppress(engine.InputError), np.errstate(all="ignore"):
        assert len(engine.load_model(path).predict(new_rows()).values) == len(new_rows())


def test_every_fitted_shape_has_a_stored_example():
    models = list(map(engine.load_model, MODELS))
    found = [each.predictor for each in models]
    found += [member.predictor for each in found if isinstance(each, Blend) for member in each.members]
    assert set(map(type, found)) == set(PREDICTORS)
    assert {type(each.adjustment) for each in models if each.adjustment} == set(ADJUSTMENTS)


@pytest.mark.parametrize("path", MODELS, ids=lambda path: path.stem)
def test_stored_models_still_predict_what_they_did(path):
    result = engine.load_model(path).predict(new_rows())
    expected = np.array(json.loads(path.with_suffix(".json").read_text()))
    outputs = next(each for each in (result.probabilities, result.codes, result.values) if each is not None)
    assert outputs == pytest.approx(expected, abs=1e-6)


@hypothesis_settings(max_examples=150)
@given(st.sampled_from(MODELS), st.data())
def test_an_altered_array_is_refused_or_harmless(tmp_path_factory, path, data):
    load_and_predict_or_refuse(rewritten(tmp_path_factory.getbasetemp(), with_altered_array(members(path), data.draw)))


@hypothesis_settings(max_examples=150)
@given(st.sampled_from(MODELS), st.data())
def test_an_altered_description_is_refused_or_harmless(tmp_path_factory, path, data):
    changed = with_altered_description(members(path), "model", data.draw)
    load_and_predict_or_refuse(rewritten(tmp_path_factory.getbasetemp(), changed))


@given(st.sampled_from(MODELS), st.floats(0, 0.999), st.booleans())
def test_damaged_bytes_are_refused_or_harmless(tmp_path_factory, path, where, truncate):
    data = bytearray(path.read_bytes())
    data[int(where * len(data))] ^= 0xFF
    damaged = tmp_path_factory.getbasetemp() / "damaged.fsmodel"
    damaged.write_bytes(data[: int(where * len(data))] if truncate else data)
    load_and_predict_or_refuse(damaged)


@hypothesis_settings(max_examples=80)
@given(st.sampled_from(TREES), st.data())
def test_a_tree_with_any_index_out_of_bounds_is_refused(tmp_path_factory, path, data):
    contents = members(path)
    fields = json.loads(contents["contents.json"])["model"]["shape"]["fields"]
    fields = fields.get("trees", {"fields": fields})["fields"]
    columns = np.load(io.BytesIO(contents[f"{fields['columns']['array']}.npy"]))
    field = data.draw(st.sampled_from(["columns", "children"]))
    array = np.load(io.BytesIO(contents[name := f"{fields[field]['array']}.npy"]))
    array[data.draw(st.integers(0, len(columns) - 1))] = data.draw(st.sampled_from([-(2**31), -9, 10**6, 2**31 - 1]))
    with pytest.raises(engine.InputError, match="damaged"):
        engine.load_model(rewritten(tmp_path_factory.getbasetemp(), contents | {name: as_member(array)}))


def test_a_tree_that_loops_is_refused(tmp_path):
    model = train_mixed("cart", "regression", validation=None).model
    model.predictor.children[0] = 0
    engine.save_model(model, tmp_path / "loop.fsmodel")
    with pytest.raises(engine.InputError, match=r"loop\.fsmodel is damaged"):
        engine.load_model(tmp_path / "loop.fsmodel")


def test_a_pickled_array_is_never_loaded(tmp_path):
    buffer = io.BytesIO()
    np.save(buffer, np.array([print], object), allow_pickle=True)
    with pytest.raises(engine.InputError, match="damaged"):
        engine.load_model(rewritten(tmp_path, members(MODELS[0]) | {"0.npy": buffer.getvalue()}))


def test_a_newer_format_is_refused_by_name(tmp_path):
    newer = json.dumps({"format": "fitscope model", "version": 99})
    with pytest.raises(engine.InputError, match="format 99, from a newer Fitscope"):
        engine.load_model(rewritten(tmp_path, {"contents.json": newer}))

"""Altering the archives in which models and projects are stored."""

import io
import json
import zipfile

import numpy as np
from hypothesis import strategies as st

WRONG_NUMBERS = [-5, -1, 0, 1, 255, 2**31 - 1]
WRONG_VALUES = [None, -1, 0, 1, 10**6, 1.5, "", "x", [], [1], {}, {"array": 0}, {"number": "nan"}, True]


def members(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def write_members(path, contents):
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in contents.items():
            archive.writestr(name, data)
    return path


def as_member(array):
    buffer = io.BytesIO()
    np.save(buffer, array)
    return buffer.getvalue()


def with_altered_array(contents, draw):
    name = draw(st.sampled_from(sorted(set(contents) - {"contents.json"})))
    array = np.load(io.BytesIO(contents[name]))
    change = draw(st.sampled_from(["value", "shorter", "flat", "type"]))
    if change == "value" and array.size:
        wrong = np.array(draw(st.sampled_from(WRONG_NUMBERS))).astype(array.dtype)
        array.flat[draw(st.integers(0, array.size - 1))] = wrong
    array = {
        "shorter": array[:-1],
        "flat": array.ravel(),
        "type": array.astype(np.int8, casting="unsafe") if array.dtype.kind != "f" else array > 0,
    }.get(change, array)
    return contents | {name: as_member(array)}


def with_altered_description(contents, key, draw):
    holder = description = json.loads(contents["contents.json"])
    while isinstance(holder[key], dict | list) and holder[key] and draw(st.integers(0, 7)):
        holder = holder[key]
        key = draw(st.sampled_from(list(holder) if isinstance(holder, dict) else range(len(holder))))
    holder[key] = draw(st.sampled_from(WRONG_VALUES))
    return contents | {"contents.json": json.dumps(description)}

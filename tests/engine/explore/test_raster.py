from dataclasses import replace

import numpy as np
import pytest

from engine.explore.raster import Cloud, Colouring

RED_BLUE = np.array([[255, 0, 0], [0, 0, 255]], np.uint8)
UNIT = (0.0, 1.0)


def cloud(x, y, codes, palette=RED_BLUE, ordered=0):
    return Cloud(np.array(x, float), np.array(y, float), Colouring(np.array(codes, np.intp), palette, ordered))


def pixel(raster, x, y):
    rows, columns, _ = raster.pixels.shape
    row, column = np.interp(y, raster.y_span, (0, rows)), np.interp(x, raster.x_span, (0, columns))
    return raster.pixels[int(row), int(column)].tolist()


@pytest.mark.parametrize("dot", [1, 2, 3])
def test_a_point_is_a_dot_centred_where_it_lies(dot):
    raster = cloud([0.312], [0.777], [1]).raster((0.013, 1.013), UNIT, 100, 50, dot)
    rows, columns = np.nonzero(raster.pixels[..., 3])
    assert len(rows) == dot * dot
    assert np.interp(columns.mean() + 0.5, (0, 101), raster.x_span) == pytest.approx(0.312, abs=0.005)
    assert np.interp(rows.mean() + 0.5, (0, 51), raster.y_span) == pytest.approx(0.777, abs=0.01)


def test_a_lone_point_shows_beside_a_crowd():
    raster = cloud([0.2] * 100_000 + [0.8], [0.5] * 100_001, [0] * 100_000 + [1]).raster(UNIT, UNIT, 50, 50)
    assert pixel(raster, 0.2, 0.5) == [255, 0, 0, 255]
    assert pixel(raster, 0.8, 0.5) == [0, 0, 255, 127]


@pytest.mark.parametrize("rare", [slice(30), slice(-30, None)])
def test_a_rare_class_shows_in_its_own_colour_through_a_common_one(rare):
    x, y = np.random.default_rng(1).random((2, 300_000))
    codes = np.zeros(len(x), int)
    codes[rare] = 1
    raster = cloud(x, y, codes).raster(UNIT, UNIT, 200, 200)
    assert sum(pixel(raster, *at)[:3] == [0, 0, 255] for at in zip(x[rare], y[rare], strict=True)) >= 29
    assert np.unique(raster.pixels[raster.pixels[..., 3] > 0][:, :3], axis=0).tolist() == [[0, 0, 255], [255, 0, 0]]


def test_classes_that_lie_alike_share_the_image_evenly():
    x, y = np.random.default_rng(1).random((2, 100_000))
    pixels = cloud(x, y, np.arange(len(x)) >= 90_000).raster(UNIT, UNIT, 30, 30).pixels
    assert (pixels[..., 2] == 255).mean() == pytest.approx(0.5, abs=0.07)


def test_shades_take_the_colour_of_their_mean_and_gaps_the_last_colour():
    palette = np.array([[0, 0, 0], [0, 200, 0], [0, 0, 200], [9, 9, 9]], np.uint8)
    raster = cloud([0.2, 0.2, 0.2, 0.8], [0.5] * 4, [0, 2, 3, 3], palette, ordered=3).raster(UNIT, UNIT, 20, 20)
    assert pixel(raster, 0.2, 0.5)[:3] == [0, 200, 0]
    assert pixel(raster, 0.8, 0.5)[:3] == [9, 9, 9]


def test_points_out_of_view_leave_no_mark_at_the_edges():
    assert not cloud([-5, 1e12, 0.5], [0.5, 0.5, 9], [0, 1, 0]).raster(UNIT, UNIT, 20, 20).pixels.any()
    assert not cloud([], [], []).raster(UNIT, UNIT, 20, 20).pixels.any()


def test_points_that_are_not_shown_or_lie_at_a_gap_can_be_neither_seen_nor_reached():
    some = replace(cloud([0.2, 0.5, np.nan], [0.5] * 3, [0, 1, 1]), shown=np.array([True, False, True]))
    assert (some.raster(UNIT, UNIT, 20, 20).pixels == cloud([0.2], [0.5], [0]).raster(UNIT, UNIT, 20, 20).pixels).all()
    assert some.nearest(0.5, 0.5, 1, 1)[0] == 0


def test_nearest_measures_each_axis_by_its_own_reach():
    points = cloud([0, 3], [50, 0], [0, 0])
    assert points.nearest(0, 0, 4, 100) == (0, 0.5)
    assert points.nearest(0, 0, 1, 1) is None


def test_mixing_favours_neither_half_and_is_steady():
    mixed = cloud(np.zeros(1000), np.zeros(1000), np.arange(1000) >= 500).stacked
    order = mixed(np.arange(1000))
    assert 40 < np.count_nonzero(order[-100:] < 500) < 60
    assert mixed(np.arange(300)).tolist() == order[order < 300].tolist()

import numpy as np
import pytest

from engine.explore.raster import Cloud, mixed

RED_BLUE = np.array([[255, 0, 0], [0, 0, 255]], np.uint8)
UNIT = (0.0, 1.0)


def cloud(x, y, codes, palette=RED_BLUE, ordered=0):
    return Cloud(np.array(x, float), np.array(y, float), np.array(codes, np.intp), palette, ordered)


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


def test_a_rare_class_tints_the_common_one_whatever_the_order():
    codes = [1] * 10 + [0] * 1000
    first, last = (cloud([0.5] * 1010, [0.5] * 1010, order).raster(UNIT, UNIT, 9, 9) for order in (codes, codes[::-1]))
    assert pixel(first, 0.5, 0.5) == pixel(last, 0.5, 0.5) == [232, 0, 23, 255]


def test_shades_take_the_colour_of_their_mean_and_gaps_the_last_colour():
    palette = np.array([[0, 0, 0], [0, 200, 0], [0, 0, 200], [9, 9, 9]], np.uint8)
    raster = cloud([0.2, 0.2, 0.2, 0.8], [0.5] * 4, [0, 2, 3, 3], palette, ordered=3).raster(UNIT, UNIT, 20, 20)
    assert pixel(raster, 0.2, 0.5)[:3] == [0, 200, 0]
    assert pixel(raster, 0.8, 0.5)[:3] == [9, 9, 9]


def test_points_out_of_view_leave_no_mark_at_the_edges():
    assert not cloud([-5, 1e12, 0.5], [0.5, 0.5, 9], [0, 1, 0]).raster(UNIT, UNIT, 20, 20).pixels.any()
    assert not cloud([], [], []).raster(UNIT, UNIT, 20, 20).pixels.any()


def test_nearest_measures_each_axis_by_its_own_reach():
    points = cloud([0, 3], [50, 0], [0, 0])
    assert points.nearest(0, 0, 4, 100) == (0, 0.5)
    assert points.nearest(0, 0, 1, 1) is None


def test_mixing_favours_neither_half_and_is_steady():
    order = mixed(np.arange(1000))
    assert 40 < np.count_nonzero(order[-100:] < 500) < 60
    assert mixed(np.arange(300)).tolist() == order[order < 300].tolist()

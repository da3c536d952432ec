import engine
from tests.invented import table_of


def counted(cells):
    chart = engine.TABLE_VIEWS["counts"].draw(table_of(x=cells))
    return list(zip(chart.y.ticks, chart.layers[0].lengths, strict=True))


def test_a_scale_keeps_its_order_and_other_labels_start_with_the_commonest():
    assert counted(["high"] * 3 + ["low"] * 2 + ["medium"]) == [("low", 2), ("medium", 1), ("high", 3)]
    assert counted(["red"] * 3 + ["blue"] * 2 + ["green"]) == [("red", 3), ("blue", 2), ("green", 1)]


def test_each_choice_is_counted():
    assert counted(["a", "a;b", "b;c", "c;a", "a;b;c", None, "a;b"]) == [("a", 5), ("b", 4), ("c", 3), ("(none)", 1)]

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


def test_bars_stacked_by_ordered_answers_have_the_tones_of_ratings():
    answers = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree", "Don't know"]
    table = table_of(answer=answers * 4, team=["red", "blue", "green"] * 8)

    def colours(view, **options):
        return {each.name: each.colour for each in engine.TABLE_VIEWS[view].draw(table, options).layers}

    stacked = colours("counts", column="team", colour="answer")
    assert isinstance(stacked.pop("Don't know"), int)
    assert stacked == colours("ratings", columns=("answer",))
    assert all(isinstance(each, int) for each in colours("counts", column="answer", colour="team").values())

import pytest

from tests.published.figures import agrees, pipelines, published
from tests.published.page import PAGE, page, row_start

FUNCTIONS, SLOW = pipelines()
pytestmark = pytest.mark.usefixtures("shared")


@pytest.mark.parametrize("name", [name for name in FUNCTIONS if name not in SLOW])
def test_a_quick_figure_is_within_its_tolerance(name):
    ours = FUNCTIONS[name]()
    assert agrees(name, ours), f"{ours}, but {published()[name]['published']} was published"


def test_every_figure_has_a_recipe_and_a_row_in_the_manual():
    assert set(FUNCTIONS) == set(published()) >= SLOW
    text = PAGE.read_text(encoding="utf-8")
    assert all(row_start(name) in text for name in published()), "run python -m tests.published"


def test_the_page_reports_a_miss_as_a_miss():
    ours = {name: figure["published"] for name, figure in published().items()} | {"vowel_1nn": 259}
    text = page(ours)
    assert f"**{len(ours) - 1} of the {len(ours)} agree**" in text
    assert text.count("**No**") == 1 and "| 260 | 0 | 259 | **No** |" in text

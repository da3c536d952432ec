import re
import runpy

import engine
from desktop.help.manual import titles
from desktop.platform.locations import DOCS

DEVELOPING = DOCS / "developing"


def test_generated_pages_are_up_to_date(request):
    for name, text in runpy.run_path(request.config.rootpath / "packaging" / "write_manual.py")["pages"]().items():
        assert (DOCS / name).read_text(encoding="utf-8") == text, "run packaging/write_manual.py"


def test_every_link_leads_somewhere(request):
    for page in (*DOCS.rglob("*.md"), request.config.rootpath / "README.md"):
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / target).is_file(), f"{page.name}: {target}"


def test_help_neither_lists_nor_links_to_the_pages_for_developers():
    assert not set(titles()) & {page.name for page in DEVELOPING.glob("*.md")}
    assert [page for page in titles() if "developing/" in (DOCS / page).read_text(encoding="utf-8")] == []


def test_the_python_example_runs(samples, tmp_path, monkeypatch):
    (tmp_path / "penguins.csv").write_bytes((samples / "penguins.csv").read_bytes())
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(re.search(r"```python\n(.*?)```", (DOCS / "programming.md").read_text(encoding="utf-8"), re.S)[1], names)
    assert names["run"].scores["accuracy"] > 0.95 and names["result"].values[0] == "Adelie"


def test_help_opens_at_the_page_on_show_and_lists_every_page(penguins):
    penguins.go_to("Model")
    penguins.menu("Help", "Manual")
    manual = penguins.window.navigator.help_window
    assert manual.browser.toPlainText().startswith("Training and judging")
    assert set(manual.addresses) == {page.name for page in DOCS.glob("*.md")}


def test_every_public_name_is_in_the_manual():
    page = (DOCS / "programming.md").read_text(encoding="utf-8")
    assert [name for name in dir(engine) if name[0] != "_" and not re.search(rf"\b{name}\b", page, re.I)] == []


def test_the_readme_lists_the_pages_of_help_and_then_those_for_developers():
    readme = (DOCS.parents[1] / "README.md").read_text(encoding="utf-8")
    row = re.compile(r"^\| \[(.+?)\]\(resources/docs/(.+?)\)", re.M)
    for_users, for_developers = map(row.findall, readme.split("## For developers"))
    assert [(page, title) for title, page in for_users] == list(titles().items())
    assert {DOCS / page for _, page in for_developers} == set(DEVELOPING.glob("*.md"))

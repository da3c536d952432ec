import re
import runpy

import engine
from desktop.help.manual import titles
from desktop.platform.locations import DOCS


def test_generated_pages_are_up_to_date(request):
    for name, text in runpy.run_path(request.config.rootpath / "packaging" / "write_manual.py")["pages"]().items():
        assert (DOCS / name).read_text(encoding="utf-8") == text, "run packaging/write_manual.py"


def test_every_link_leads_somewhere(request):
    for page in (*DOCS.glob("*.md"), request.config.rootpath / "README.md"):
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / target).is_file(), f"{page.name}: {target}"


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


def test_the_readme_lists_the_pages_that_help_does():
    readme = (DOCS.parents[1] / "README.md").read_text(encoding="utf-8")
    listed = re.findall(r"^\| \[(.+?)\]\(resources/docs/(.+?)\)", readme, re.M)
    assert [(page, title) for title, page in listed] == list(titles().items())

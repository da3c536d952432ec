"""Next steps that the engine offers are one click away."""

import engine
from desktop.pages.model import trainer
from desktop.widgets.notes import FixButtons


def test_clusters_are_found_remade_and_added_to_the_table(penguins):
    assert penguins.train(task="Groups").task == "clustering"
    page = penguins.go_to("Model")
    penguins.click(page.change_button)
    penguins.type(page.method.settings.control("clusters").box, "9")
    penguins.click(page.train_button)
    best = penguins.look_at(page.pictures, "Elbow").fixes[0].changes["settings"]["clusters"]
    penguins.click(page.pictures.fixes.buttons[0])
    assert len(penguins.document.run.model.classes) == int(page.method.settings.typed()["clusters"]) == best
    (fixes,) = (each for each in page.notes.findChildren(FixButtons) if each.isVisible())
    penguins.click(fixes.buttons[0])
    assert penguins.document.table["cluster"].level_count == best


def test_long_work_waits_for_a_yes(penguins, monkeypatch):
    monkeypatch.setattr(trainer, "PATIENCE_SECONDS", 0.001)
    assert penguins.train() is None and "may take about" in penguins.problem
    penguins.click(penguins.window.banner.fixes.buttons[-1])
    assert penguins.document.run.algorithm == "random_forest" and not penguins.problem


def test_a_blend_goes_by_its_own_name_and_can_be_fitted_again_as_it_is(penguins):
    page, members = penguins.go_to("Model"), [{"algorithm": "ridge", "settings": {"target_scale": "log"}, "weight": 1}]
    penguins.document.add_run(engine.train(penguins.document.table, "body_mass_g", "blend", {"members": members}))
    penguins.wait()
    assert page.title.text() == "body_mass_g by Blend"
    (note,) = (each for each in penguins.document.run.notes if each.code == "members_rescaled")
    penguins.window.context.messages.fix_taken.emit(note.fixes[0], penguins.document.run)
    penguins.wait()
    assert len(penguins.document.runs) == 2 and not penguins.problem
    assert penguins.document.run.pipeline.settings["members"][0]["settings"]["target_scale"] == "plain"
    penguins.click(page.change_button)
    assert page.title.text() == "body_mass_g by Random forest"

"""A run's notes, by their codes."""


def codes(run):
    return [note.code for note in run.notes]


def params_of(run, code):
    (note,) = (note for note in run.notes if note.code == code)
    return note.params

"""Every note's sentence, by its code: a module for each stage of the work.

A code with a dot in it words a part of a sentence. `DIRECTIONS` follow a sentence in the window, and say what to
do there; the reader of a paper is not given them.
"""

from engine.core.sentences import comparing, editing, fitting, measuring, modelling, reading, regressing, surviving

STAGES = reading, editing, comparing, regressing, surviving, measuring, fitting, modelling
SENTENCES = {code: text for stage in STAGES for code, text in stage.SENTENCES.items()}
DIRECTIONS = comparing.DIRECTIONS | regressing.DIRECTIONS | measuring.DIRECTIONS

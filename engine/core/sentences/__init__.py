"""Every note's sentence, by its code: a module for each stage of the work.

A code with a dot in it words a part of a sentence.
"""

from engine.core.sentences import comparing, editing, fitting, measuring, modelling, reading, regressing, surviving

STAGES = reading, editing, comparing, regressing, surviving, measuring, fitting, modelling
SENTENCES = {code: text for stage in STAGES for code, text in stage.SENTENCES.items()}

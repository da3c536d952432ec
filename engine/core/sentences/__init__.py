"""Every note's sentence, by its code: a module for each stage of the work.

A code with a dot in it words a part of a sentence.
"""

from engine.core.sentences import editing, fitting, modelling, reading

SENTENCES = reading.SENTENCES | editing.SENTENCES | fitting.SENTENCES | modelling.SENTENCES

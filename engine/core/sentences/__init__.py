"""Every note's sentence, by its code: a module for each stage of the work."""

from engine.core.sentences import editing, fitting, modelling, reading

SENTENCES = reading.SENTENCES | editing.SENTENCES | fitting.SENTENCES | modelling.SENTENCES

from engine.analyses.analysis import Analysis

SURVIVAL_ANALYSES: tuple[Analysis, ...] = ()

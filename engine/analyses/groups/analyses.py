from engine.analyses.analysis import Analysis

GROUP_ANALYSES: tuple[Analysis, ...] = ()

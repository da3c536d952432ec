from engine.analyses.analysis import Analysis

REGRESSIONS: tuple[Analysis, ...] = ()

from engine.analyses.analysis import Analysis

SCALES_AND_FORECASTS: tuple[Analysis, ...] = ()

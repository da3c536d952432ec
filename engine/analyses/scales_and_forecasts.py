from engine.analyses.analysis import Analysis
from engine.analyses.forecasting.forecast import FORECAST
from engine.analyses.scales.reliability import RELIABILITY

SCALES_AND_FORECASTS: tuple[Analysis, ...] = (RELIABILITY, FORECAST)

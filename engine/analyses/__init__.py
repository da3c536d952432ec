"""The questions that people ask of a table. Each imports statsmodels only as it answers, since that takes seconds."""

"""A model as a workbook that predicts."""

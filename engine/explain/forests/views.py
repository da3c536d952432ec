"""The pictures of a forest."""

from engine.explain.forests.elimination import FEWER_INPUTS
from engine.explain.forests.importance import FOREST_IMPORTANCE
from engine.explain.forests.out_of_bag import OUT_OF_BAG
from engine.explain.forests.row_map import ROW_MAP

FOREST_VIEWS = (OUT_OF_BAG, FOREST_IMPORTANCE, FEWER_INPUTS, ROW_MAP)

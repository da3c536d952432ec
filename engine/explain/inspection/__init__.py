"""What any model does with its inputs: importance, dependence, Shapley values and decision regions."""

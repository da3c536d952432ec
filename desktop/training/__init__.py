"""The parts of the Model page: its forms, its searches and the list of runs."""

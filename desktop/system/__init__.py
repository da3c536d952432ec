"""Fitscope as a program on a computer: its files, its other processes, its bundle and its place in the menus."""

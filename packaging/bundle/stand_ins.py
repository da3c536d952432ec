"""Modules that our libraries import but that nothing uses, and which would bring 15 MB: OpenGL, and a solver."""

import sys
from types import ModuleType

# Each with the names that are taken from it. Those become empty classes, so that a real use fails.
STAND_INS = {
    "PySide6.QtOpenGL": (),
    "PySide6.QtOpenGLWidgets": ("QOpenGLWidget",),
    "scipy.optimize._linprog": ("linprog", "linprog_verbose_callback"),
    "scipy.optimize._milp": ("milp",),
}


def install() -> None:
    for module, names in STAND_INS.items():
        sys.modules[module] = ModuleType(module)
        vars(sys.modules[module]).update({name: type(name, (), {}) for name in names})

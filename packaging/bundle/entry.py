"""Where the bundled program starts. It makes the bundle behave as an installed Fitscope does."""

import os
import runpy
import sys

from desktop.cli.main import main

RUN_MODULE = ["-P", "-m"]


def hide_our_libraries() -> None:
    """A web browser that we start must not load the bundle's libraries. Our own children find them afresh."""
    os.environ["PYINSTALLER_RESET_ENVIRONMENT"] = "1"
    if sys.platform == "linux":
        for name in ("LD_LIBRARY_PATH", "QT_PLUGIN_PATH", "QML2_IMPORT_PATH"):
            os.environ.pop(name, None)
        if original := os.environ.pop("LD_LIBRARY_PATH_ORIG", ""):
            os.environ["LD_LIBRARY_PATH"] = original


if __name__ == "__main__":
    hide_our_libraries()
    for stream in ("stdout", "stderr"):
        if getattr(sys, stream) is None:  # as after a double click on Windows
            setattr(sys, stream, open(os.devnull, "w", encoding="utf-8"))  # noqa: PTH123, SIM115
    # Child processes are started as `sys.executable -P -m MODULE`, and here that executable is this program.
    if sys.argv[1:3] == RUN_MODULE and len(sys.argv) > 3:
        del sys.argv[:3]
        runpy.run_module(sys.argv[0], run_name="__main__")
    else:
        sys.exit(main())

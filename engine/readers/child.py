"""The program behind `apart`. It imports little, so as to start quickly.

A function and its arguments come pickled on standard input, and its result or refusal goes to standard output. Both
ends are Fitscope's own: nothing in a user's file is unpickled. Standard error gets a dot for each hundredth done.
"""

import os
import pickle
import sys

from engine.readers.limits import Unreadable

if __name__ == "__main__":
    function, arguments = pickle.load(sys.stdin.buffer)
    try:
        result = function(*arguments)
    except Unreadable as refusal:
        result = refusal
    pickle.dump(result, sys.stdout.buffer, pickle.HIGHEST_PROTOCOL)
    sys.stdout.buffer.flush()
    os._exit(0)  # an Arrow thread that lets go of Python's bytes during the usual exit aborts the process

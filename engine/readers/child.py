"""The program behind `apart`. It imports little, so as to start quickly.

A function and its arguments come pickled on standard input, and its result or refusal goes to standard output. Both
ends are Fitscope's own: nothing in a user's file is unpickled. Standard error gets a dot for each hundredth done.
"""

import os
import pickle
import sys

from engine.readers.limits import Unreadable

# On standard error before and after the call: only a failure between the two is the file's fault.
MARK = "\0"

if __name__ == "__main__":
    function, arguments = pickle.load(sys.stdin.buffer)
    os.write(2, MARK.encode())
    try:
        result = function(*arguments)
    except Unreadable as refusal:
        result = refusal
    except ImportError:
        os.write(2, MARK.encode())
        raise
    os.write(2, MARK.encode())
    pickle.dump(result, sys.stdout.buffer, pickle.HIGHEST_PROTOCOL)
    sys.stdout.buffer.flush()
    os._exit(0)  # an Arrow thread that lets go of Python's bytes during the usual exit aborts the process

import subprocess
import sys


def test_the_warm_up_reaches_every_kernel_and_every_specialisation_that_use_does(request):
    """If not, pass the kernel one type and layout of each argument, or else add a step to `engine/warm_up.py`."""
    command = [sys.executable, "-m", "tests.every_use"]
    done = subprocess.run(command, capture_output=True, text=True, cwd=request.config.rootpath)
    assert (done.stdout.strip(), done.returncode) == ("", 0), done.stdout + done.stderr

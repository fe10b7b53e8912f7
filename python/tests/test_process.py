"""How the package behaves in a process: the GIL, interrupts and the command."""

import os
import signal
import subprocess
import sys
import threading

import pytest
from places import COMMAND, SAMPLES, command

import isascope

needs_pipes = pytest.mark.skipif(
    not hasattr(os, "mkfifo"), reason="Windows has no named pipe files"
)


@needs_pipes
def test_the_gil_is_released_during_work(tmp_path):
    # The work cannot end until another thread of Python has written its input.
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    content = (SAMPLES / "filters.cubin").read_bytes()
    threading.Thread(target=pipe.write_bytes, args=[content]).start()
    assert isascope.open(pipe)[0].name == "filters"


@needs_pipes
@pytest.mark.parametrize(
    "start", [[COMMAND], [sys.executable, "-c", "import isascope, sys; isascope.open(sys.argv[1])"]]
)
def test_an_interrupt_ends_work_that_waits(start, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    child = subprocess.Popen(
        [*start, tmp_path / "pipe"],
        stderr=subprocess.DEVNULL,
        # A shell has its background jobs ignore the signal.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    with open(tmp_path / "pipe", "wb"):
        child.send_signal(signal.SIGINT)
        assert child.wait(60) == -signal.SIGINT


def test_the_command_is_installed_and_is_a_module():
    assert command("--version").decode() == f"isascope {isascope.__version__}\n"
    run = subprocess.run([sys.executable, "-m", "isascope", "missing.so"], capture_output=True)
    assert run.returncode == 2 and b"missing.so" in run.stderr

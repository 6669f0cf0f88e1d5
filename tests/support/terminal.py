"""Running a command on a terminal."""

import contextlib
import fcntl
import os
import pty
import struct
import subprocess
import termios

from support.product import SANITIZER_OPTIONS


@contextlib.contextmanager
def on_terminal(command, columns=80):
    """Yields the process and the terminal's other end."""
    ours, theirs = pty.openpty()
    fcntl.ioctl(ours, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))
    with subprocess.Popen(
        command,
        stdin=theirs,
        stdout=theirs,
        stderr=theirs,
        start_new_session=True,
        preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        env=os.environ | SANITIZER_OPTIONS | {"TERM": "xterm"},
    ) as process:
        os.close(theirs)
        yield process, ours
    os.close(ours)


def read_until(terminal, wanted=None):
    """Without `wanted`, to the end."""
    seen = b""
    with contextlib.suppress(OSError):
        while not (wanted and wanted in seen) and (more := os.read(terminal, 4096)):
            seen += more
    return seen

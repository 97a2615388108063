"""Runs `alento` as a process of its own."""

import os
import subprocess
import sys

ALENTO = [sys.executable, "-m", "alento"]


def run_alento(*arguments, stdin=b"", **environment):
    command = [*ALENTO, *map(str, arguments)]
    return subprocess.run(command, input=stdin, capture_output=True, env=os.environ | environment, timeout=120)

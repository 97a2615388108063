"""Calls functions in another Python, such as the one that has the makers' packages."""

import importlib
import os
import pickle
import subprocess
import sys
import traceback
from pathlib import Path

ROOT = Path(__file__).parents[2]


def oracle_python():
    return Path(os.environ.get("ALENTO_ORACLE", ROOT / ".oracle")) / "bin" / "python"


class Remote:
    """`remote("package.module.function", ...)` runs that function in one lasting process."""

    def __init__(self, python):
        command = [python, "-m", "tests.oracle.remote"]
        self._process = subprocess.Popen(command, cwd=ROOT, stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def __call__(self, function, *arguments, **keywords):
        pickle.dump((function, arguments, keywords), self._process.stdin)
        self._process.stdin.flush()
        failure, result = pickle.load(self._process.stdout)
        if failure:
            raise RuntimeError(failure)
        return result

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._process.communicate()


def _serve():
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a library prints must stay out of the replies
    while sys.stdin.buffer.peek():
        function, arguments, keywords = pickle.load(sys.stdin.buffer)
        module, name = function.rsplit(".", 1)
        try:
            reply = None, getattr(importlib.import_module(module), name)(*arguments, **keywords)
        except Exception:
            reply = traceback.format_exc(), None
        pickle.dump(reply, replies)
        replies.flush()


if __name__ == "__main__":
    _serve()

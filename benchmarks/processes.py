"""The time and memory of a whole process."""

import os
import subprocess
import sys
import time


def run(what, *arguments):
    """Run `python -m ...`. Its peak memory is never reported as less than this process's."""
    started = time.perf_counter()
    process = subprocess.Popen([sys.executable, "-m", *arguments], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{what} failed.")
    return {
        "run": what,
        "seconds": time.perf_counter() - started,
        "CPU seconds": usage.ru_utime + usage.ru_stime,
        "peak MB": usage.ru_maxrss // 1024,
    }

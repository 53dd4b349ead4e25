"""Runs `headscope` commands with little memory and time, each in a fork of this process.

Starting Python and torch would take longer than the commands do. Each line of input is a JSON
list: the arguments, the file for standard input, and the file for standard error. Each line of
output is the command's exit status.
"""

import json
import os
import resource
import sys
import traceback

SECONDS = 15  # of processor time, for each command


def run(arguments, stdin, stderr):
    resource.setrlimit(resource.RLIMIT_CPU, (SECONDS, SECONDS))
    os.dup2(os.open(stdin, os.O_RDONLY), 0)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    os.dup2(os.open(stderr, os.O_WRONLY | os.O_TRUNC), 2)
    try:
        return headscope.main(arguments)
    except BaseException:
        traceback.print_exc()
        return 1


if __name__ == "__main__":
    memory = int(sys.argv[1])
    resource.setrlimit(resource.RLIMIT_DATA, (memory, memory))
    os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"
    import headscope.cli
    import headscope.model.training.loop  # with torch

    for line in sys.stdin:
        if os.fork() == 0:
            os._exit(run(*json.loads(line)))
        print(os.waitstatus_to_exitcode(os.wait()[1]), flush=True)

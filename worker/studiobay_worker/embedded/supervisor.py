"""The process that outlives the commands, to stop their server even if the last of them is killed.

    supervisor.py USERS_LOCK SERVER_LOCK_FD COMMAND...

It is run as a script, on the standard library alone (so without `filelock`), to start in a few milliseconds.
"""

import fcntl
import os
import signal
import sys
import threading


def supervise(users_lock: str, server_lock: int, command: list[str]) -> None:
    users = os.open(users_lock, os.O_RDWR)
    if os.fork():
        return  # The command that started us reaps this half at once, and is left with no child.
    server = os.posix_spawn(command[0], command, os.environ)
    os.write(server_lock, str(server).encode())
    os.close(server_lock)

    def stop_once_unused() -> None:
        fcntl.flock(users, fcntl.LOCK_EX)
        os.kill(server, signal.SIGKILL)

    threading.Thread(target=stop_once_unused, daemon=True).start()
    os.waitpid(server, 0)


if __name__ == "__main__":
    supervise(sys.argv[1], int(sys.argv[2]), sys.argv[3:])

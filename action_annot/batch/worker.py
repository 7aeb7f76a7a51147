"""A worker process: it answers each job on its socket with shares done, and then with the outcome."""

import signal
import sys
from contextlib import suppress
from multiprocessing.connection import Connection

from action_annot.model.process import tune_process


def serve(connection: Connection) -> None:
    def report(done: int, total: int) -> None:
        try:
            connection.send(done / max(total, 1))
        except ConnectionError:
            sys.exit(1)  # The batch was killed.

    with suppress(EOFError, ConnectionError):
        while True:
            connection.send(connection.recv().attempt(report))


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The batch gets it too, and ends its workers.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    tune_process()
    serve(Connection(int(sys.argv[1])))

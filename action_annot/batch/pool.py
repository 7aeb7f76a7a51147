"""Jobs in worker processes on this host.

The standard library's pools fail every job when one worker dies, and run the caller's script again.
"""

import os
import signal
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from multiprocessing import Pipe
from multiprocessing.connection import wait

from action_annot.batch.job import Finished, Job, Outcome

_PROGRESS_S = 0.5
_WORKER_BYTES = 1536 * 2**20


def in_processes(jobs: Sequence[Job], count: int | None, progress: Callable[[float], None]) -> Finished:
    """In the order of finishing. `progress` takes the sum of the running jobs' shares."""
    waiting, busy, idle = deque(jobs), list[_Worker](), list[_Worker]()
    count = max(count or _workers_that_fit(), 1)
    with ExitStack() as stack:
        while waiting or busy:
            while waiting and len(busy) < count:
                if not idle:
                    idle.append(_Worker())
                    stack.callback(idle[-1].end)
                busy.append(idle.pop())
                busy[-1].give(waiting.popleft())
            ready = wait([worker.connection for worker in busy], _PROGRESS_S)
            for worker in [worker for worker in busy if worker.connection in ready]:
                if outcome := worker.listen():
                    busy.remove(worker)
                    idle += [] if worker.connection.closed else [worker]
                    yield worker.job, outcome
            progress(sum(worker.share for worker in busy))


def _workers_that_fit() -> int:
    memory_bytes = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return min(len(os.sched_getaffinity(0)), memory_bytes // _WORKER_BYTES)


class _Worker:
    job: Job
    share: float

    def __init__(self) -> None:
        self.connection, theirs = Pipe()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", f"{__package__}.worker", str(theirs.fileno())],
                stdin=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
            )

    def give(self, job: Job) -> None:
        self.job, self.share = job, 0
        with suppress(ConnectionError):  # `listen` will tell.
            self.connection.send(job)

    def listen(self) -> Outcome | None:
        try:
            message = self.connection.recv()
        except (EOFError, OSError):
            self.connection.close()
            code = self._process.wait()
            cause = signal.strsignal(-code) if code < 0 else f"status {code}"
            return self.job.failed(f"Its worker died ({cause}). If memory ran out, lower --jobs.")
        if isinstance(message, Outcome):
            return message
        self.share = message
        return None

    def end(self) -> None:
        self._process.terminate()
        self._process.wait()
        self.connection.close()

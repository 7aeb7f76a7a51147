"""Carrying out a plan."""

from collections.abc import Callable, Sequence
from contextlib import closing

from action_annot.batch.job import Finished, Job, Outcome
from action_annot.batch.plan import Step
from action_annot.batch.pool import in_processes
from action_annot.model.errors import ActionAnnotError, BatchError
from action_annot.model.on_progress import OnProgress
from action_annot.model.staging import clear_leftovers

_TICKS = 1000


def carry_out(
    steps: Sequence[Step],
    processes: int | None = None,
    scheduler: str | None = None,
    progress: OnProgress = lambda done, total: None,
    on_done: Callable[[Outcome], None] = lambda outcome: None,
) -> list[Outcome]:
    """The outcomes in the order of the steps. A single step runs in this process."""
    jobs, done = [step for step in steps if isinstance(step, Job)], dict[int, Outcome]()

    def report(running: float) -> None:
        progress(round(_TICKS * (len(done) + running)), _TICKS * len(jobs))

    finished: Finished
    if scheduler and jobs:
        from action_annot.batch.cluster import on_cluster

        finished = on_cluster(jobs, scheduler)
    elif len(steps) > 1:
        finished = in_processes(jobs, processes, report)
    else:
        finished = ((job, _here(job, progress)) for job in jobs)
    with closing(finished):
        for job, outcome in finished:
            done[id(job)] = outcome
            report(0)
            on_done(outcome)
    for output in {job.folder.parent for job in jobs}:
        clear_leftovers(output)
    return [done[id(step)] if isinstance(step, Job) else step for step in steps]


def _here(job: Job, progress: OnProgress) -> Outcome:
    """An error that is no refusal keeps its traceback."""
    try:
        return job.run(progress)
    except ActionAnnotError as error:
        return job.failed(str(error))


def refuse_failures(outcomes: Sequence[Outcome]) -> None:
    if failed := [one for one in outcomes if one.status == "failed"]:
        head = f"{len(failed)} of {len(outcomes)} failed, first {failed[0].source}: " * (len(outcomes) > 1)
        error = BatchError(head + failed[0].reason)
        error.outcomes = tuple(outcomes)
        raise error

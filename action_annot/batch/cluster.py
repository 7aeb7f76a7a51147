"""Jobs on a Dask cluster, whose workers see the same paths as this host."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from action_annot.batch.job import Finished, Job, Outcome
from action_annot.model.errors import ClusterError, OutputError

try:
    from distributed import Client, KilledWorker, as_completed, get_worker
except ImportError as error:
    raise ClusterError("--scheduler needs this package's `dask` extra: pip install '.[dask]'.") from error


def on_cluster(jobs: Sequence[Job], address: str) -> Finished:
    """In the order of finishing. Dask gives the job of a lost worker to another."""
    try:
        client = Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ClusterError(
            f"No Dask scheduler answers at {address} ({error}). Give what `dask scheduler` prints."
        ) from error
    with client:
        _make_outputs(jobs)
        futures = dict(zip(client.map(_annotate, list(map(_absolute, jobs)), pure=False), jobs, strict=True))
        for future in as_completed(futures, loop=client.loop):
            job = futures[future]
            try:
                outcome = future.result()
            except KilledWorker:
                outcome = job.failed("Every worker that took it died. See their logs and memory limits.")
            except Exception as error:
                outcome = job.failed(f"The cluster lost it ({type(error).__name__}: {error}).")
            yield job, replace(outcome, source=job.source, folder=outcome.folder and job.folder)


def _make_outputs(jobs: Sequence[Job]) -> None:
    for output in {job.folder.parent for job in jobs}:
        try:
            output.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise OutputError(f"Cannot write {output}: {error.strerror}. Choose another output.") from error


def _absolute(job: Job) -> Job:
    options = replace(job.options, background=job.options.background and job.options.background.resolve())
    return replace(job, source=job.source.resolve(), folder=job.folder.absolute(), options=options)


def _annotate(job: Job) -> Outcome:
    worker = get_worker()
    if not job.folder.parent.is_dir():
        return job.failed(
            f"The worker {worker.address} does not see {job.folder.parent}. Use shared storage."
        )
    return replace(job, options=replace(job.options, scratch=Path(worker.local_directory))).attempt()

import os
import time

from modulo7 import limits
from modulo7.indexer.workers import Workers


def test_a_job_that_crashes_or_hangs_costs_only_itself(monkeypatch):
    def work(job):
        if job == "crash":
            os._exit(3)
        time.sleep(60 * (job == "hang"))
        return job.upper()

    monkeypatch.setattr(limits, "MAX_SECONDS_PER_FILE", 2)
    with Workers(work, str, 2) as workers:
        results = {}
        for batch in (["a", "crash", "b"], ["c"], ["hang", "d"]):
            results |= workers.submit(batch)
        results |= workers.drain()
    assert "crashed" in results.pop("crash")
    assert "longer than the limit of 2 seconds" in results.pop("hang")
    assert results == {"a": "A", "b": "B", "c": "C", "d": "D"}


def test_a_job_that_exhausts_memory_costs_only_itself(monkeypatch):
    def work(job):
        hoard = b"x" * 2**29 * (job == "greedy")
        time.sleep(20 * bool(hoard))
        return job.upper()

    monkeypatch.setattr(limits, "MAX_WORKER_BYTES", 2**28)
    with Workers(work, str, 1) as workers:
        results = dict(workers.submit(["greedy", "a"])) | dict(workers.drain())
    assert results == {"greedy": "the process that read it crashed or ran out of memory", "a": "A"}

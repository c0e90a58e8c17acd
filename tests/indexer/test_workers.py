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

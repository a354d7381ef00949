import threading
import time
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest

from pages.parts.runtime import results, turns
from pages.parts.runtime.streams import Stream
from pages.parts.runtime.turns import CancelledError, Ticket, Turns
from tdcore.errors import InputError


def wait_for(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def test_a_visitor_with_many_jobs_gets_no_more_turns_than_one_with_one(monkeypatch):
    monkeypatch.setattr(turns, "TURN_SECONDS", 0.002)
    queue, order = Turns(at_once=1), []
    gate = Ticket("host")
    queue.take(gate)

    def job(owner):
        ticket = Ticket(owner)
        for _ in range(5):
            queue.take(ticket)
            order.append(owner)
            time.sleep(0.004)
        queue.leave(ticket)

    threads = [threading.Thread(target=job, args=(owner,)) for owner in "aaaab"]
    for thread in threads:
        thread.start()
    wait_for(lambda: len(queue._waiting) == 5)
    assert order == []
    queue.leave(gate)
    for thread in threads:
        thread.join()
    assert len(order) == 25
    assert order[:10].count("b") == 5


def test_a_cancelled_job_does_not_wait_for_its_turn():
    queue = Turns(at_once=1)
    queue.take(Ticket("a"))
    with pytest.raises(CancelledError):
        queue.take(Ticket("b", cancelled=True))


class Value:
    pass


def test_results_past_the_budget_go_least_used_first():
    kept = results.Results(budget=60)
    for key in range(10):
        kept.put(key, Value(), 10)
        kept.get(0)
    assert [key for key in range(10) if kept.get(key)] == [0, 5, 6, 7, 8, 9]


def test_a_result_past_the_budget_stays_only_while_a_page_holds_it():
    kept, corpus = results.Results(budget=1), Value()
    kept.put("corpus", corpus, 100)
    kept.put("model", Value(), 100)
    assert kept.get("corpus") is corpus
    del corpus
    assert kept.get("corpus") is None
    assert kept.get("model")


def test_size_counts_what_a_result_keeps_alive_once():
    @dataclass
    class Result:
        views: list
        table: pd.DataFrame

    array = np.zeros(10**6, np.uint8)
    size = results.size_of(Result([array[:1], array[1:2]], pd.DataFrame({"x": array.copy()})))
    assert size == pytest.approx(2e6, rel=0.01)


def test_steps_are_computed_once_and_no_further_than_asked():
    computed = []

    def steps():
        for step in range(6):
            computed.append(step)
            yield step

    run = Stream(steps, Turns(at_once=1), "a")
    assert run.compute_to(2, 30)
    assert run.compute_to(1, 0)
    assert (run.frames, run.finished, computed) == ([0, 1, 2], False, [0, 1, 2])
    assert run.compute_to(99, 30)
    assert run.finished
    assert run.frames == computed == list(range(6))


def test_a_failing_stream_keeps_its_frames_and_its_error():
    def steps():
        yield 1
        raise InputError("One class only.")

    run = Stream(steps, Turns(at_once=1), "a")
    assert run.compute_to(5, 30)
    assert (run.frames, str(run.error)) == ([1], "One class only.")

"""Playing a training run at a pace that people can follow: start, pause, step, stop and scrub."""

import time
from collections.abc import Hashable
from dataclasses import dataclass

import streamlit as st

from pages.parts.runtime import jobs
from pages.parts.runtime.streams import Stream
from tdcore.analysis.explanation.watching import Frame

TICK = 0.25
PACES = {"Slow": 2.0, "Steady": 5.0, "Fast": 30.0}
"""Steps a second."""


@dataclass
class Player:
    """A place in a run. The optimiser is only ever asked for the steps up to that place."""

    key: Hashable
    run: Stream[Frame]
    place: float
    playing: bool = False
    one_tangent: bool = False
    last_tick: float = 0.0

    @property
    def slider_key(self) -> str:
        """Each pause has a slider of its own, since a slow browser goes on reporting the last."""
        return f"train:scrub:{self.last_tick}"

    @property
    def at_end(self) -> bool:
        """Whether there is nothing left to show."""
        frames = self.run.frames
        ended = self.run.finished or bool(frames and frames[-1].test_accuracy is not None)
        return ended and int(self.place) >= len(frames) - 1

    def play(self, one_tangent: bool = False) -> None:
        """Go on from here; from the end, show the run again."""
        if self.at_end:
            self.place = 0
        self.playing, self.one_tangent, self.last_tick = True, one_tangent, time.monotonic()

    def pause(self) -> None:
        """Hold the picture, and the optimiser with it."""
        self.playing = False
        self.run.pause()
        self.place = min(int(self.place), max(len(self.run.frames) - 1, 0))

    def stop(self) -> None:
        """End the run."""
        self.run.stop()
        self.playing, self.place = False, len(self.run.frames) - 1

    def restart(self) -> None:
        """Throw the run away."""
        jobs.forget_stream(self.key)
        st.session_state.pop("train:player", None)
        st.query_params.pop("step", None)

    def scrub(self, slider_key: str) -> None:
        """Go to the step that this slider names, unless the run has played since it was drawn."""
        if slider_key == self.slider_key:
            self.place = st.session_state[slider_key]

    def _halts(self, frame: Frame) -> bool:
        frozen = frame.snapshot.settled and frame.snapshot.stage == "tangent"
        return self.playing and self.one_tangent and frozen

    def advance(self, pace: float) -> None:
        """Move on by the time that has passed, but never past a step that is not yet computed."""
        now, start = time.monotonic(), int(self.place)
        goal = self.place + pace * min(now - self.last_tick, 2 * TICK)
        self.last_tick = now
        if not any(map(self._halts, self.run.frames[start + 1 :])):
            self.reach(int(goal), TICK / 2)
        self.place = min(goal, len(self.run.frames) - 0.01)
        if end := next(filter(self._halts, self.run.frames[start + 1 : int(self.place) + 1]), None):
            self.place, self.playing = end.number, False
        self.playing = self.playing and not self.at_end

    def reach(self, number: int, patience: float) -> bool:
        """Let the optimiser run up to this step, waiting a while for it. True if it got there."""
        deadline = time.monotonic() + patience
        # In this order: once the run has paused, no frame can arrive between the two tests.
        if not self.run.running and number >= len(self.run.frames):
            self.run.run(until=lambda frame: frame.number >= number or self._halts(frame))
        while number >= len(self.run.frames) and self.run.running and time.monotonic() < deadline:
            time.sleep(0.01)
        if self.run.error:
            raise self.run.error
        return number < len(self.run.frames) or self.run.finished


def player_for(key: Hashable, run: Stream[Frame]) -> Player:
    """This browser's player of a run. A new one starts at the step in the address, if any."""
    player: Player | None = st.session_state.get("train:player")
    if player is None or player.run is not run:
        linked = st.query_params.get("step", "") if player is None else ""
        place = int(linked) if linked.isdecimal() and len(linked) < 6 else len(run.frames) - 1
        player = st.session_state["train:player"] = Player(key, run, max(place, 0))
    if not player.playing:
        with st.spinner("Preparing the letters"):
            while not player.reach(int(player.place), 0.2):
                st.session_state.get("train:player")  # lets Streamlit interrupt the wait
        player.place = min(int(player.place), len(run.frames) - 1)
    return player

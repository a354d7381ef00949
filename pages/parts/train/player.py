"""Playing a training run at a pace that people can follow: start, pause, step, stop and scrub."""

import time
from dataclasses import dataclass

import streamlit as st

from pages.parts.runtime.state import View, depends_on
from pages.parts.runtime.streams import Stream
from tdcore.analysis.explanation.watching import Frame

TICK = 0.25
PACES = {"Slow": 2.0, "Steady": 5.0, "Fast": 30.0}
"""Steps a second."""
_MOST_STEPS = 9999
_RUN = ("corpus", "features", "objective")


@dataclass(frozen=True)
class Training:
    """The view of the Train page."""

    corpus: str | None = None
    features: str = "pixels"
    objective: str = "competitive"
    letters: tuple[str, ...] | None = depends_on("corpus")
    pace: str = "Steady"
    step: int | None = depends_on(*_RUN)
    reached: int | None = depends_on(*_RUN)
    """The furthest step that has been shown: the end of the slider."""
    stopped: bool = depends_on(*_RUN, default=False)


@dataclass
class Player:
    """One tab's way through a run. Its place is in the view; only its motion is kept here."""

    view: View[Training]
    run: Stream[Frame]
    step: int = 0
    reached: int = 0
    playing: bool = False
    one_tangent: bool = False
    place: float = 0.0
    """While playing, the step with its fraction."""
    last_tick: float = 0.0

    @property
    def frame(self) -> Frame:
        """The frame to show."""
        return self.run.frames[int(self.place)]

    @property
    def at_end(self) -> bool:
        """Whether there is nothing left to show."""
        is_last = self.frame.test_accuracy is not None
        return is_last or (self.view.state.stopped and int(self.place) >= self.reached)

    def play(self, one_tangent: bool = False) -> None:
        """Go on from here; from the end, show the run again."""
        if self.at_end:
            self._go_to(0)
        self.playing, self.one_tangent, self.last_tick = True, one_tangent, time.monotonic()

    def pause(self) -> None:
        """Hold the picture, and the optimiser with it."""
        self.playing = False
        self._go_to(int(self.place))

    def stop(self) -> None:
        """End the run at the furthest step shown."""
        self.pause()
        self._go_to(self.reached)
        self.view.set(stopped=True)

    def restart(self) -> None:
        """Go back to before the first step. No other browser is affected."""
        self.playing, self.reached = False, 0
        self._go_to(0)
        self.view.set(stopped=False)

    def advance(self, pace: float) -> None:
        """Move on by the time that has passed, but never past a step that is not yet computed."""
        now = time.monotonic()
        goal = self.place + pace * min(now - self.last_tick, 2 * TICK)
        self.last_tick = now
        self._compute_to(int(goal), TICK / 2)
        for frame in self.run.frames[int(self.place) + 1 : int(goal) + 1]:
            self.place, snapshot = frame.number, frame.snapshot
            if self.at_end or (
                self.one_tangent and snapshot.settled and snapshot.stage == "tangent"
            ):
                self.pause()
                return
        if int(self.place) - self.step >= pace:  # browsers limit how often an address may change
            self._go_to(int(self.place))
        self.place = min(goal, int(self.place) + 0.99)

    def follow_view(self) -> None:
        """Take the place that the view names, waiting for the optimiser to get there."""
        asked = self.view.state
        if asked.step == self.step and self.playing:
            return
        wanted = self.step if asked.step is None else asked.step
        with st.spinner("Preparing the letters"):
            while not self._compute_to(max(wanted, 0), 0.2):
                st.session_state.get("train:player")  # lets Streamlit interrupt the wait
        known = len(self.run.frames)
        step = self.view.among("step", range(known), min(max(wanted, 0), known - 1))
        reached = self.reached if asked.reached is None else asked.reached
        last = known - 1 if self.run.finished else _MOST_STEPS
        self.playing, self.reached = False, min(reached, last)
        self._go_to(step)

    def _go_to(self, step: int) -> None:
        self.place = self.step = step
        self.reached = max(self.reached, step)
        self.view.settle("step", step)
        self.view.settle("reached", self.reached)

    def _compute_to(self, number: int, patience: float) -> bool:
        arrived = self.run.compute_to(number, patience)
        if self.run.error:
            raise self.run.error
        return arrived


def player_for(view: View[Training], run: Stream[Frame]) -> Player:
    """This tab's player of a run. Where the view names no step, it is where it was left."""
    player: Player | None = st.session_state.get("train:player")
    if player is None or player.run is not run:
        player = st.session_state["train:player"] = Player(view, run)
    player.view = view
    player.follow_view()
    return player

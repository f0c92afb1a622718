"""A survey that runs in the background."""

import contextlib
import logging
import threading
import time
from collections.abc import Callable, Generator
from typing import Any

from ...errors import EchoslideError
from ..detect import Survey
from ..field import Detections


class Job:
    def __init__(self, survey: Survey) -> None:
        self.survey = survey
        self.error: str | None = None
        self._stop, self._thread = threading.Event(), threading.Thread()
        self._began, self._done_before = 0.0, 0
        self._found: tuple[int, Detections] | None = None

    def start(self, run: Callable[[], Generator[Any, None, None]]) -> None:
        if self.running:
            return
        self.error, self._began, self._done_before = None, time.monotonic(), len(self.survey.done)
        self._stop.clear()
        self._thread = threading.Thread(target=self._work, args=(run,), daemon=True)
        self._thread.start()

    def _work(self, run: Callable[[], Generator[Any, None, None]]) -> None:
        try:
            with contextlib.closing(run()) as blocks:
                for _ in blocks:
                    if self._stop.is_set():
                        break
        except EchoslideError as error:
            self.error = str(error)
        except Exception as error:  # on this thread nobody else would ever see it
            logging.getLogger(__name__).exception("A slide's analysis failed")
            self.error = (
                f"An unexpected fault ({type(error).__name__}) stopped the analysis. The server's log has more."
            )

    def cancel(self) -> None:
        self._stop.set()

    @property
    def running(self) -> bool:
        return self._thread.is_alive()

    @property
    def share_done(self) -> float:
        return len(self.survey.done) / len(self.survey.blocks) if self.survey.blocks else 1

    @property
    def seconds_left(self) -> float | None:
        done = len(self.survey.done)
        fresh, left = done - self._done_before, len(self.survey.blocks) - done
        return (time.monotonic() - self._began) / fresh * left if fresh else None

    def detections(self) -> Detections:
        """So far."""
        done = len(self.survey.done)
        if not self._found or self._found[0] != done:
            self._found = (done, self.survey.detections())
        return self._found[1]

"""Cutting the replicates that are left into tasks."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import accumulate, pairwise

from pvboot.engine.tasks import Tally, Task

TASK_SECONDS = 0.2  # long enough to hide dispatch, short enough for Ctrl-C and the progress bar
SHORTEST_TASK_SECONDS = 0.004


class Plan:
    """Tasks of a multiple of `step` replicates, sized by how long the last ones took."""

    def __init__(self, spans: list[Task], step: int, n_workers: int, seconds_each: float = 0.0) -> None:
        self._spans = deque(spans)
        self._step, self._n_workers = step, n_workers
        self.seconds_each = seconds_each
        self.left = sum(map(len, spans))

    def next_round(self) -> Iterable[Task]:
        """The tasks that can run now. The first goes alone, to be timed."""
        return self if self.seconds_each else [next(self)]

    def timed(self, tally: Tally) -> None:
        self.seconds_each = max(tally.seconds / len(tally.task), 1e-9)

    def __iter__(self) -> Iterator[Task]:
        return self

    def __next__(self) -> Task:
        if not self._spans:
            raise StopIteration
        span = self._spans.popleft()
        # Tasks shrink towards the end, so that the workers finish together.
        share = self.left * self.seconds_each / (4 * self._n_workers) if self._n_workers > 1 else TASK_SECONDS
        seconds = min(TASK_SECONDS, max(SHORTEST_TASK_SECONDS, share))
        steps = int(seconds / self.seconds_each / self._step) if self.seconds_each else 1
        stop = min(span.stop, span.start + max(1, steps) * self._step)
        if stop < span.stop:
            self._spans.appendleft(replace(span, start=stop))
        self.left -= stop - span.start
        return replace(span, stop=stop)


class StreamPlan:
    """For sequential generators. Each stream takes its share of every scale's replicates, in order.

    A stream's next task needs the state that its last one left, so a round holds one task a stream. The list
    `streams` is kept up to date.
    """

    def __init__(self, streams: list[object], n_scales: int, nboot: int, step: int) -> None:
        self._streams = streams
        share, rest = divmod(nboot, len(streams))
        bounds = accumulate((share + (number < rest) for number in range(len(streams))), initial=0)
        self._spans = [range(start, stop) for start, stop in pairwise(bounds) if start < stop]
        self._plans = [
            Plan([Task(scale, span.start, span.stop) for scale in range(n_scales)], step, 1) for span in self._spans
        ]

    @property
    def left(self) -> int:
        return sum(plan.left for plan in self._plans)

    @property
    def seconds_each(self) -> float:
        return self._plans[0].seconds_each

    def next_round(self) -> Iterable[Task]:
        pairs = zip(self._plans, self._streams, strict=False)
        return [replace(next(plan), stream=stream) for plan, stream in pairs if plan.left]

    def timed(self, tally: Tally) -> None:
        number = next(number for number, span in enumerate(self._spans) if tally.task.start in span)
        self._streams[number] = tally.task.stream
        for plan in self._plans:  # equal tasks end a round together
            plan.timed(tally)

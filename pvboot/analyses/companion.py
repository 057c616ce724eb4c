"""Analyses that ride on a bootstrap's replicates at scale 1, and cost nothing unless asked for."""

from abc import abstractmethod

from pvboot.base.arrays import Array
from pvboot.engine import Scorer
from pvboot.results.result import Result


class Companion(Scorer):
    at_scale_one = True

    @abstractmethod
    def add_to(self, result: Result, score: Array) -> Result:
        """The result with what follows from the score of all replicates, of which some had a tree."""

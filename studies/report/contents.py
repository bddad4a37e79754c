"""What a report is made from, and all its figures."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from optuna.trial import FrozenTrial

from optuna_swarm import GENERATION_WITHOUT_SWARM, swarm_turn
from rvm.tabular import Effects, Predictions
from studies.output import CompareSummary, RunRecord, Summary
from studies.report.charts import Figure
from studies.report.effect_figures import effect_figures, relevance_figures
from studies.report.model_figures import prediction_figures
from studies.report.search_figures import convergence_figures, trial_figures, trial_frame

Trials = Mapping[str, Sequence[Sequence[FrozenTrial]]]  # by sampler, then by seed


@dataclass(frozen=True)
class Contents:
    """While a first search runs, there is only the record and the trials."""

    run: RunRecord
    result: Summary | None
    predictions: Predictions | None
    effects: Effects | None  # version 1 has none
    trials: Trials

    @functools.cached_property
    def frames(self) -> dict[str, list[pd.DataFrame]]:
        """As `trials`, with a table for each study."""
        # A comparison that was run longer before is shown at its present budget.
        budget = self.run.n_trials if self.run.kind == "compare" else None
        turns = (swarm_turn(t) for studies in self.trials.values() for t in studies[0][:1000])
        # A sampler that is no swarm is cut into generations of the swarms' size.
        size = max((turn.member + 1 for turn in turns if turn), default=GENERATION_WITHOUT_SWARM)
        frames: dict[str, list[pd.DataFrame]] = {}
        earlier = self.run.earlier_samplers
        for name, studies in self.trials.items():
            names = np.array([*(stage.name for stage in earlier), name])
            for seed, study in enumerate(studies, self.run.seed):
                frame = trial_frame([t for t in study if t.state.is_finished()][:budget], size)
                stages = np.searchsorted([s.until_trial for s in earlier], frame["trial"], "right")
                frame.insert(0, "seed", seed)
                frame.insert(0, "sampler", names[stages])
                frames.setdefault(name, []).append(frame)
        return frames

    @property
    def saved_run(self) -> pd.DataFrame | None:
        """The trials of the search that gave the model, unless they are no part of this run."""
        if isinstance(result := self.result, CompareSummary):
            place = result.seed - self.run.seed
            return next(iter(self.frames.get(result.winner, [])[place:]), None)
        return next(iter(self.frames.values()))[0] if result else None

    def model_figures(self) -> list[Figure]:
        return [*prediction_figures(self.predictions, self.run.target)] if self.predictions else []

    def input_figures(self) -> list[Figure]:
        effects = effect_figures(self.effects, self.run.target) if self.effects else ()
        return [*relevance_figures(self.run.columns), *effects]

    def search_figures(self) -> list[Figure]:
        begun = {name: [f for f in own if f["error"].count()] for name, own in self.frames.items()}
        if not (begun := {name: own for name, own in begun.items() if own}):
            return []
        frame, chosen = self.saved_run, self.result.trial if self.result else None
        if frame is None:
            frame, chosen = next(iter(begun.values()))[0], None
        metric = self.run.metric
        return [*convergence_figures(begun, metric), *trial_figures(frame, chosen, metric)]


def plotly_figures(contents: Contents) -> dict[str, Any]:
    from plotly import graph_objects  # it is slow to import, and the page does without it

    figures = [*contents.model_figures(), *contents.input_figures(), *contents.search_figures()]
    return {one.name: graph_objects.Figure(one.data, one.layout | one.heading) for one in figures}

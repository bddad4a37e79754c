"""The contract that every swarm keeps, as pytest cases. It includes Optuna's own sampler suite.

To test a swarm, subclass it:

    class TestWhale(SwarmContract):
        sampler_class = WhaleSampler
"""

import functools
import math
import pickle
from collections.abc import Callable
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import optuna
import pytest
from optuna.distributions import CategoricalDistribution, FloatDistribution, IntDistribution
from optuna.testing.pytest_samplers import (
    BasicSamplerTestCase,
    MultiObjectiveSamplerTestCase,
    RelativeSamplerTestCase,
    SingleOnlySamplerTestCase,
)

from optuna_swarm.sampler import SwarmSampler


def bowl(trial: optuna.Trial, optimum: tuple[float, ...] = (0.31, 0.72, 0.58)) -> float:
    """The squared distance to an optimum in the unit cube."""
    return sum((trial.suggest_float(f"x{j}", 0, 1) - at) ** 2 for j, at in enumerate(optimum))


def mixed(trial: optuna.Trial) -> float:
    """An objective with every kind of parameter, a conditional one, and a region that fails."""
    loss = (math.log10(trial.suggest_float("rate", 1e-5, 10, log=True)) + 2) ** 2
    loss += abs(trial.suggest_int("depth", 1, 21, step=2) - 7) / 5
    if trial.suggest_categorical("kind", ["a", "b", None]) == "b":
        return loss + trial.suggest_float("share", 0, 1, step=0.05)
    return math.nan if loss > 9 else loss + 1


def rivals(trial: optuna.Trial) -> tuple[float, float]:
    """`mixed` against a second objective, which wants a higher rate."""
    return mixed(trial), abs(math.log10(trial.params["rate"]))


class SwarmContract(BasicSamplerTestCase, RelativeSamplerTestCase):
    """A subclass sets `sampler_class`, and may give its keyword arguments in `settings`."""

    sampler_class: ClassVar[type[SwarmSampler]]
    settings: ClassVar[dict[str, Any]] = {}

    @pytest.fixture
    def sampler(self) -> Callable[..., SwarmSampler]:
        return functools.partial(self.sampler_class, **self.settings)

    @pytest.mark.parametrize(
        "distribution",
        [
            FloatDistribution(-10.2, 10.2, step=0.1),
            IntDistribution(1, 100, log=True),
            CategoricalDistribution((1, "a")),
        ],
    )
    def test_several_objectives_are_taken_or_refused(self, sampler: Any, distribution: Any) -> None:
        if sampler().n_generations:
            SingleOnlySamplerTestCase().test_raise_error_for_samplers_during_multi_objectives(
                sampler
            )
        else:
            MultiObjectiveSamplerTestCase().test_multi_objective_sample_independent(
                sampler, distribution
            )

    @pytest.mark.parametrize("objective", [mixed, rivals])
    def test_a_resumed_study_repeats_an_unbroken_one(
        self, sampler: Any, objective: Any, tmp_path: Path
    ) -> None:
        if objective is rivals and sampler().n_generations:
            pytest.skip("A classic form takes one objective.")
        directions: Any = ["minimize"] * (1 + (objective is rivals))
        unbroken = optuna.create_study(sampler=sampler(seed=3), directions=directions)
        unbroken.optimize(objective, 45)
        url = f"sqlite:///{tmp_path / 'study.db'}"
        for count in (2, 29, 14):
            resumed = optuna.create_study(
                storage=url,
                study_name="s",
                load_if_exists=True,
                sampler=sampler(seed=3),
                directions=directions,
            )
            resumed.optimize(objective, count)
        assert _params(resumed) == _params(unbroken)

    def test_a_pickled_study_goes_on_alike(self, sampler: Any) -> None:
        study = optuna.create_study(sampler=sampler())
        study.optimize(mixed, 30)
        twin = pickle.loads(pickle.dumps(study))
        study.optimize(mixed, 10)
        twin.optimize(mixed, 10)
        assert _params(twin) == _params(study)

    def test_maximising_mirrors_minimising(self, sampler: Any) -> None:
        down = optuna.create_study(sampler=sampler(seed=1))
        up = optuna.create_study(sampler=sampler(seed=1), direction="maximize")
        down.optimize(mixed, 60)
        up.optimize(lambda trial: -mixed(trial), 60)
        assert _params(up) == _params(down)

    def test_workers_with_one_seed_do_not_repeat_each_other(self, sampler: Any) -> None:
        storage = optuna.storages.InMemoryStorage()
        workers = [
            optuna.create_study(
                storage=storage, study_name="s", load_if_exists=True, sampler=sampler(seed=0)
            )
            for _ in range(3)
        ]
        values = []
        for _ in range(8):
            asked = [worker.ask() for worker in workers]
            values += [bowl(trial) for trial in asked]
            for worker, trial in zip(workers, asked, strict=True):
                worker.tell(trial, values[trial.number])
        # A published move may itself return to a point, so only its random start must differ.
        values = values[:6] if sampler().n_generations else values
        assert len(set(values)) == len(values)

    def test_the_moves_beat_random_search(self, sampler: Any) -> None:
        """The surrogate is off, because it would find good points even among random moves."""
        bests = []
        for seed in range(5):
            study = optuna.create_study(sampler=sampler(seed=seed, surrogate=False))
            study.optimize(bowl, 200)
            bests.append(study.best_value)
        # Half of all random searches get within a distance d of the optimum, where
        # 200 (4/3) pi d^3 = ln 2. Their median best value is therefore d^2 = 0.009.
        assert np.median(bests) < 0.001, f"The moves are little better than random search: {bests}"


def _params(study: optuna.Study) -> list[dict[str, Any]]:
    return [trial.params for trial in study.trials]

"""Final regret on BBOB over TPE's, as geometric means. Instances 1 to 3 were used for tuning."""

import importlib.util
from dataclasses import dataclass

import numpy as np
import optuna
from bbob import FUNCTIONS, SETTINGS, Case, final_regret
from common import arguments, geometric_mean, in_parallel, print_table

from optuna_swarm import MoveRule, Swarm, SwarmSampler, make_sampler

SWARMS = ("pso", "soa", "ao")
CORE = "3-10 parameters"


@dataclass(frozen=True)
class GaussianMove(MoveRule):
    """The control: no bird and no particle, only a normal step from the leader."""

    def propose(self, swarm: Swarm, rng: np.random.Generator, count: int) -> np.ndarray:
        steps = rng.normal(size=(count, len(swarm.leader)))
        return swarm.leader + swarm.step * (swarm.spread + 0.3 * swarm.radius) * steps


class GaussianSampler(SwarmSampler):
    variants = {"adaptive": GaussianMove}


def build(name: str, case: Case, seed: int) -> optuna.samplers.BaseSampler:
    name, plain, _ = name.partition(" plain")
    settings: dict[str, int] = {"surrogate": False} if plain else {}
    if name.endswith("-classic"):
        settings = {"population_size": 10, "n_generations": case.trials // 10}
    if name == "gaussian":
        return GaussianSampler(seed=seed, **settings)
    return make_sampler(name, seed=seed, **settings)


def regret(name: str, case: Case, function: int, instance: int) -> float:
    return final_regret(build(name, case, 100 * instance + function), case, function, instance)


def main() -> None:
    options = arguments(__doc__, data=False, first=11, instances=3)
    instances = range(options.first, options.first + options.instances)
    names = {setting: ["tpe", *SWARMS, "cmaes", "random"] for setting in SETTINGS}
    if importlib.util.find_spec("torch"):
        names["3 parameters"].append("gp")
    ablation = [f"{s}{form}" for s in SWARMS for form in ("-classic", " plain")]
    names[CORE] += [*ablation, "gaussian", "gaussian plain"]
    results = in_parallel(
        regret,
        [
            (name, case, function, instance)
            for setting, cases in SETTINGS.items()
            for name in names[setting]
            for case in cases
            for function in FUNCTIONS
            for instance in instances
        ],
    )

    def ratio(name: str, cases: list[Case], functions: list[int] = FUNCTIONS) -> float | str:
        keys = [(c, f, i) for c in cases for f in functions for i in instances]
        if any((name, *key) not in results for key in keys):
            return ""
        return float(geometric_mean([results[name, *key] / results["tpe", *key] for key in keys]))

    shown, core = [*SWARMS, "cmaes", "gp", "random"], SETTINGS[CORE]
    rows = [
        [setting, *(ratio(name, cases) for name in shown)] for setting, cases in SETTINGS.items()
    ]
    rows += [[f"only {c.dimension} parameters", *(ratio(n, [c]) for n in shown)] for c in core[1:]]
    rows.append(["3-10, multimodal only", *(ratio(n, core, FUNCTIONS[-10:]) for n in shown)])
    print_table(["Setting", *shown], rows)
    print_table(
        ["Move", "classic", "adaptive", "adaptive with the surrogate"],
        [
            [name, *(ratio(name + form, core) for form in ("-classic", " plain", ""))]
            for name in (*SWARMS, "gaussian")
        ],
    )


if __name__ == "__main__":
    main()

"""The classic forms and each reading of AO: regret on BBOB over TPE's, and on a sphere."""

import numpy as np
import optuna
from bbob import FUNCTIONS, SETTINGS, Case, final_regret
from common import arguments, geometric_mean, in_parallel, print_table
from regret import CORE, build

from optuna_swarm import make_sampler

CONSTANTS_ONLY = "ao-classic with the program's two constants"
NAMES = ("pso-classic", "soa-classic", "ao-classic", "ao-program-classic", CONSTANTS_ONLY, "random")
SPHERES = ("at the origin", "on the diagonal", "anywhere")
SPHERE_SEEDS = range(20)


def sampler_for(name: str, case: Case, seed: int) -> optuna.samplers.BaseSampler:
    if name != CONSTANTS_ONLY:
        return build(name, case, seed)
    settings = build("ao-classic", case, seed).settings
    return make_sampler("ao-classic", **settings | {"spiral_growth": 0.0265, "levy_scale": 1.0})


def regret(name: str, case: Case, function: int, instance: int) -> float:
    sampler = sampler_for(name, case, 100 * instance + function)
    return final_regret(sampler, case, function, instance)


def sphere(name: str, place: str, seed: int) -> float:
    """The best squared distance to an optimum in [-5, 5]^5 after 300 trials."""
    anywhere = np.random.default_rng(seed).uniform(-4, 4, 5)
    optimum = dict(zip(SPHERES, (np.zeros(5), np.full(5, 2.0), anywhere), strict=True))[place]

    def objective(trial: optuna.Trial) -> float:
        return sum((trial.suggest_float(f"x{j}", -5, 5) - at) ** 2 for j, at in enumerate(optimum))

    study = optuna.create_study(sampler=sampler_for(name, Case(5, 300), seed))
    study.optimize(objective, 300)
    return study.best_value


def main() -> None:
    options = arguments(__doc__, data=False, first=11, instances=3)
    instances = range(options.first, options.first + options.instances)
    runs = [(c, f, i) for c in SETTINGS[CORE] for f in FUNCTIONS for i in instances]
    regrets = in_parallel(regret, [(name, *run) for name in (*NAMES, "tpe") for run in runs])

    def ratio(name: str, baseline: str) -> float:
        return float(geometric_mean([regrets[name, *r] / regrets[baseline, *r] for r in runs]))

    def wins(name: str) -> str:
        return f"{sum(regrets[name, *r] < regrets['random', *r] for r in runs)} of {len(runs)}"

    print_table(
        ["Sampler", "over TPE's", "over random search's", "runs that beat random search"],
        [[name, ratio(name, "tpe"), ratio(name, "random"), wins(name)] for name in NAMES],
    )
    bests = in_parallel(sphere, [(n, p, s) for n in NAMES for p in SPHERES for s in SPHERE_SEEDS])
    print_table(
        ["Sampler", *(f"optimum {place}" for place in SPHERES)],
        [
            [name, *(float(np.median([bests[name, p, s] for s in SPHERE_SEEDS])) for p in SPHERES)]
            for name in NAMES
        ],
    )


if __name__ == "__main__":
    main()

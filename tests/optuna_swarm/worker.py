"""A real process for the tests to kill: worker.py STORAGE NAME SAMPLER TRIALS [POISON]."""

import os
import sys
import time

import optuna

from optuna_swarm import make_sampler, open_study, optimize_until


def objective(trial):
    loss = 0
    for name in "xyz":
        loss += (trial.suggest_float(name, -1, 1) - 0.3) ** 2
        time.sleep(0.002)
    print(trial.number, flush=True)
    if sys.argv[5:] == [str(trial.number)]:
        os._exit(9)
    for step in range(3):
        trial.report(loss + 1 / (step + 1), step)
        time.sleep(0.004)
        if trial.should_prune():
            raise optuna.TrialPruned
    return loss


if __name__ == "__main__":
    storage, name, sampler, n_trials = sys.argv[1:5]
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    study = open_study(storage, name, sampler=make_sampler(sampler, seed=5))
    optimize_until(study, objective, int(n_trials), grace=0.6)

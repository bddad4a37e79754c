"""The peer of headline.py, as a user would write it: fastrvm under TPE, folds on two cores.

It imports nothing of this project. Usage: fastrvm_script.py PROBLEM.npz TRIALS
"""

import json
import sys

import numpy as np
import optuna
import peers

if __name__ == "__main__":
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    data = np.load(sys.argv[1])
    fold = data["fold"]
    folds = [(np.flatnonzero(fold != k), np.flatnonzero(fold == k)) for k in np.unique(fold)]
    model, study = peers.tuned_by_tpe(
        peers.suggest_fastrvm, data["X"], data["y"], int(sys.argv[2]), folds, n_jobs=2
    )
    error = np.sqrt(np.mean((model.predict(data["X_test"]) - data["y_test"]) ** 2))
    print(json.dumps({"cv": study.best_value, "rmse": error}))

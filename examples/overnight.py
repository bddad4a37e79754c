"""A search that you can kill at any moment. Run it again and it goes on."""

from sklearn.datasets import load_diabetes

from optuna_swarm import AOSampler, open_study, optimize_until
from rvm import save_model
from rvm.objective import HopelessPruner, RVMObjective

X, y = load_diabetes(return_X_y=True, as_frame=True)
objective = RVMObjective(X, y)
study = open_study("night.db", "diabetes", sampler=AOSampler(seed=0), pruner=HopelessPruner())
optimize_until(study, objective, n_trials=40)

model = objective.fit_best(study)
save_model(model, "diabetes.rvm")
print(len(model.relevance_), "vectors on", model.needed_columns)

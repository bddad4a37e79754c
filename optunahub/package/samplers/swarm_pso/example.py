import optuna

import optunahub

sampler = optunahub.load_module("samplers/swarm_pso").PSOSampler()
study = optuna.create_study(sampler=sampler)
study.optimize(lambda trial: (trial.suggest_float("x", -10, 10) - 2) ** 2, n_trials=50)
print(study.best_params)

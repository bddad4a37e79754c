from optuna_swarm import AOSampler

__all__ = ["AOSampler"]

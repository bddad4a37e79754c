from optuna_swarm import PSOSampler

__all__ = ["PSOSampler"]

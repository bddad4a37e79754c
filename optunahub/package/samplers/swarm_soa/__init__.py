from optuna_swarm import SOASampler

__all__ = ["SOASampler"]

"""A study's storage, made quick and safe against kills and rival workers.

A worker *claims* a trial by writing a *lease* on it, which names its machine and process. While the
trial runs, the worker stores the time at intervals. This *heartbeat* tells other machines that it
is alive.

There are two ways to do so. The *quick* path (`store`, `queue`, `rows`) writes Optuna's tables with
its own SQL. The *portable* path (`guarded`, `portable`, `stale_data`) calls only the methods that
every Optuna storage has, and serves journals and tables that the quick path does not know.

`addresses`, `database`, `database_errors` and the quick path load SQLAlchemy, which is slow to
import. They are therefore not imported here, but inside the functions that open a database.
"""

from optuna_swarm.running.storage.claims import NoTrial
from optuna_swarm.running.storage.leases import machine_name
from optuna_swarm.running.storage.opening import Storage, dashboard_argument

__all__ = ["NoTrial", "Storage", "dashboard_argument", "machine_name"]

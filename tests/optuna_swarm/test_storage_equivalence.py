"""Random sequences of Optuna's calls give the same results on plain Optuna and on our storage."""

import contextlib
import itertools
import math
import random

import optuna
import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    rule,
    run_state_machine_as_test,
)
from optuna.distributions import FloatDistribution
from optuna.exceptions import OptunaError
from optuna.pruners import MedianPruner, SuccessiveHalvingPruner
from optuna.storages import JournalStorage, RDBStorage, RetryHeartbeatStaleTrialCallback
from optuna.storages.journal import JournalFileBackend
from optuna.trial import TrialState

from optuna_swarm import count_finished, open_study, optimize_until, optuna_private

pytestmark = pytest.mark.filterwarnings("ignore")
EXPECTED_ERRORS = (ValueError, TypeError, RuntimeError, OptunaError)


class StatelessSampler(optuna.samplers.BaseSampler):
    """Draws from the trial's number and the parameter's name alone."""

    def infer_relative_search_space(self, study, trial):
        return {}

    def sample_relative(self, study, trial, search_space):
        return {}

    def sample_independent(self, study, trial, param_name, param_distribution):
        seed = random.Random(f"{trial.number} {param_name}").getrandbits(32)
        sampler = optuna.samplers.RandomSampler(seed)
        return sampler.sample_independent(study, trial, param_name, param_distribution)


def describe_trial(trial):
    """Everything observable but times and our own attributes, as text so that NaN equals NaN."""
    system_attrs = {k: v for k, v in trial.system_attrs.items() if "optuna_swarm" not in k}
    mappings = (trial.distributions, trial.user_attrs, system_attrs, trial.intermediate_values)
    has_times = trial.datetime_start is not None, trial.datetime_complete is not None
    fields = trial.number, trial.state, trial.values, trial.params, has_times
    return repr((*fields, *(sorted(mapping.items()) for mapping in mappings)))


def describe_study(study):
    return {
        "trials": [describe_trial(trial) for trial in study.get_trials(deepcopy=False)],
        "waiting": [trial.number for trial in study.get_trials(False, [TrialState.WAITING])],
        "best_value": capture_outcome(lambda: study.best_value),
        "best_trials": [trial.number for trial in study.best_trials],
        "user_attrs": {k: v for k, v in study.user_attrs.items() if k != "optuna_swarm"},
    }


def capture_outcome(function, *args):
    try:
        return function(*args)
    except EXPECTED_ERRORS as error:
        return type(error).__name__


def requeue_trial(study, number):
    trial_id = optuna_private.trial_id(study.trials[number])
    return optuna_private.storage_of(study).set_trial_state_values(trial_id, TrialState.WAITING)


def add_finished_trial(study, state, value, log):
    study.add_trial(
        optuna.create_trial(
            state=state,
            value=value if state == TrialState.COMPLETE else None,
            params={"x": 0.5},
            distributions={"x": FloatDistribution(0.1, 1, log=log)},
            intermediate_values={0: value},
        )
    )


def tell_trial(trial, state, value):
    values = value if state in (None, TrialState.COMPLETE) else None
    return describe_trial(trial.study.tell(trial, values, state))


# An operation is a tuple of one of these names and the function's remaining arguments.
STUDY_OPERATIONS = {
    "enqueue": lambda study, params, skip: study.enqueue_trial(params, {"a": 0}, skip),
    "add_trial": add_finished_trial,
    "set_study_attr": lambda study, key, value: study.set_user_attr(key, value),
    "ask_and_tell": lambda study, value: tell_trial(study.ask(), None, value),
}
TRIAL_OPERATIONS = {
    "suggest_float": lambda trial, name, log: trial.suggest_float(name, 0.1, 1, log=log),
    "suggest_int": lambda trial, name: trial.suggest_int(name, 0, 9),
    "suggest_categorical": lambda trial: trial.suggest_categorical("c", [None, True, "a", 2.5]),
    "report": lambda trial, value, step: (trial.report(value, step), trial.should_prune()),
    "set_attr": lambda trial, key, value: (trial.set_user_attr(key, value), trial.user_attrs),
    "set_constraint": lambda trial, key, value: trial.set_constraint(key, value),
    "tell": tell_trial,
}


def apply_operation(trial, operation):
    name, *args = operation
    if name in STUDY_OPERATIONS:
        return capture_outcome(STUDY_OPERATIONS[name], trial.study, *args)
    return repr(capture_outcome(TRIAL_OPERATIONS[name], trial, *args))


def build_operation(name, *arguments):
    return st.tuples(st.just(name), *arguments)


REJECTED_KEY = "k" * 600  # by PostgreSQL, as are a NUL character and a step of 2**31
keys = st.sampled_from(["a", "温度", REJECTED_KEY, "a\0"])
names = st.sampled_from(["x", "n", REJECTED_KEY])
scores = st.sampled_from([1.0, -2.5, 0.25, 7.0, math.inf, -math.inf])
values = scores | st.just(math.nan)
json_values = st.sampled_from([1, None, "é\0", [1.5, {"b": True}], {1, 2}])
finished_states = st.sampled_from([TrialState.COMPLETE, TrialState.PRUNED, TrialState.FAIL])
suggestions = st.one_of(
    build_operation("suggest_float", names, st.booleans()),
    build_operation("suggest_int", names),
    build_operation("suggest_categorical"),
)
run_data = st.one_of(
    build_operation("report", values, st.sampled_from([0, 1, 2, 4, 2**31])),
    build_operation("set_constraint", keys, st.sampled_from([-1.0, 1.0])),
)
study_operations = st.one_of(
    build_operation("enqueue", st.sampled_from([{"x": 0.25}, {"n": 3}, {}]), st.booleans()),
    build_operation("add_trial", finished_states, scores, st.booleans()),
    build_operation("set_study_attr", keys, json_values),
    build_operation("ask_and_tell", values),
)
trial_operations = suggestions | run_data | build_operation("set_attr", keys, json_values)
tells = build_operation("tell", st.none() | finished_states, values)
# An objective does not tell its own trial, because `study.optimize` then fails an assertion.
scripts = st.lists(trial_operations | study_operations, max_size=5)
endings = values | st.sampled_from([optuna.TrialPruned, ZeroDivisionError])


class StudyDriver:
    """One study, with the trials that it was asked for."""

    def __init__(self, load_study, is_ours):
        self.load_study, self.is_ours = load_study, is_ours
        self.study = load_study()
        self.asked = []

    def optimize(self, plans, use_queue):
        """Run each of `plans` as one trial, then ordinary trials up to the total."""
        log, remaining = [], iter(plans)

        def objective(trial):
            script, ending = next(remaining, ([], 3.0))
            log.extend(apply_operation(trial, operation) for operation in script)
            log.append((trial.number, describe_study(trial.study)))
            if isinstance(ending, type):
                raise ending
            return ending

        def run():
            total = count_finished(self.study) + len(plans)
            if self.is_ours and use_queue:
                optimize_until(self.study, objective, total, catch=ZeroDivisionError)
            while count_finished(self.study) < total:
                self.study.optimize(objective, 1, catch=ZeroDivisionError)

        return capture_outcome(run), log

    def interrupt(self, kept, discarded, requeues_itself):
        """Leave a trial WAITING. On plain Optuna, it never had the `discarded` operations."""

        def objective(trial):
            for operation in kept + discarded:
                apply_operation(trial, operation)
            if requeues_itself:
                requeue_trial(self.study, trial.number)
            raise KeyboardInterrupt

        if self.is_ours:
            with contextlib.suppress(KeyboardInterrupt):
                optimize_until(self.study, objective, count_finished(self.study) + 1)
            return
        trial = self.study.ask()
        for operation in kept + (discarded if requeues_itself else []):
            apply_operation(trial, operation)
        requeue_trial(self.study, trial.number)


class StorageMachine(RuleBasedStateMachine):
    def __init__(self, create_drivers):
        super().__init__()
        self.create_drivers = create_drivers

    def compare(self, action):
        expected, actual = (capture_outcome(action, driver) for driver in (self.plain, self.ours))
        assert actual == expected

    def select_trial(self, index, state):
        trials = self.plain.study.get_trials(False, [state])
        return trials[index % len(trials)].number if trials else None

    @initialize(
        direction=st.sampled_from(["minimize", "maximize"]),
        pruner=st.sampled_from([MedianPruner(1), SuccessiveHalvingPruner(1, 2)]),
    )
    def create_studies(self, direction, pruner):
        options = {"direction": direction, "pruner": pruner, "sampler": StatelessSampler()}
        self.plain, self.ours = self.create_drivers(options)

    @rule(operation=study_operations)
    def call_study(self, operation):
        name, *args = operation
        self.compare(lambda driver: STUDY_OPERATIONS[name](driver.study, *args))

    @rule(is_new=st.booleans(), script=st.lists(trial_operations | tells, max_size=4))
    def call_asked_trial(self, is_new, script):
        def call(driver):
            if is_new or not driver.asked:
                driver.asked.append(driver.study.ask())
            return [apply_operation(driver.asked[-1], operation) for operation in script]

        self.compare(call)

    @rule(index=st.integers(0, 3), state=finished_states, value=scores)
    def tell_by_number(self, index, state, value):
        if (number := self.select_trial(index, TrialState.RUNNING)) is not None:
            value = value if state == TrialState.COMPLETE else None
            self.compare(lambda driver: describe_trial(driver.study.tell(number, value, state)))

    @rule(plans=st.lists(st.tuples(scripts, endings), min_size=1, max_size=2))
    def optimize_through_queue(self, plans):
        self.compare(lambda driver: driver.optimize(plans, use_queue=True))

    @rule(script=scripts, ending=endings)
    def optimize_directly(self, script, ending):
        self.compare(lambda driver: driver.optimize([(script, ending)], use_queue=False))

    @rule(
        kept=st.lists(suggestions, max_size=2),
        discarded=st.lists(run_data, min_size=1, max_size=3),
        requeues_itself=st.booleans(),
    )
    def interrupt_trial(self, kept, discarded, requeues_itself):
        # Plain Optuna cannot delete the data of an earlier run, as an interruption does.
        waiting = self.plain.study.get_trials(False, [TrialState.WAITING])
        if waiting and (waiting[0].intermediate_values or waiting[0].constraints):
            requeues_itself = True
        self.compare(lambda driver: driver.interrupt(kept, discarded, requeues_itself))

    @rule(index=st.integers(0, 3))
    def requeue_running_trial(self, index):
        if (number := self.select_trial(index, TrialState.RUNNING)) is not None:
            for driver in (self.plain, self.ours):
                driver.asked = [trial for trial in driver.asked if trial.number != number]
            self.compare(lambda driver: requeue_trial(driver.study, number))

    @rule(index=st.integers(0, 3), state=finished_states)
    def retry_trial(self, index, state):
        if (number := self.select_trial(index, state)) is not None:
            retry = RetryHeartbeatStaleTrialCallback()
            self.compare(lambda driver: retry(driver.study, driver.study.trials[number]))

    @rule()
    def reopen_study(self):
        for driver in (self.plain, self.ours):
            driver.study = driver.load_study()

    @invariant()
    def check_studies_match(self):
        self.compare(lambda driver: describe_study(driver.study))


@pytest.mark.parametrize(
    "kind",
    ["sqlite", "journal", pytest.param("postgres", marks=pytest.mark.xdist_group("postgres"))],
)
def test_storage_matches_plain_optuna(kind, new_database, tmp_path):
    example_numbers = itertools.count()
    if kind != "journal":
        url, plain_database = new_database(kind), RDBStorage(new_database(kind))
        skip_sync = {"sqlite": "PRAGMA synchronous=OFF", "postgres": "SET synchronous_commit=off"}
        with plain_database.engine.begin() as connection:  # the pool reuses this connection
            connection.exec_driver_sql(skip_sync[kind])

    def create_drivers(options):
        name = f"s{next(example_numbers)}"

        def load_plain_study():
            if kind == "journal":
                storage = JournalStorage(JournalFileBackend(str(tmp_path / f"plain-{name}.log")))
            else:
                storage = plain_database
            return optuna.create_study(
                storage=storage, study_name=name, load_if_exists=True, **options
            )

        def load_our_study():
            address = tmp_path / f"{name}.log" if kind == "journal" else url
            return open_study(address, name, **options)

        return StudyDriver(load_plain_study, False), StudyDriver(load_our_study, True)

    limits = settings(
        max_examples=40 if kind == "journal" else 12,
        stateful_step_count=15,
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(lambda: StorageMachine(create_drivers), settings=limits)
    if kind != "journal":
        plain_database.engine.dispose()

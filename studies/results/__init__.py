"""Measuring what a run found, and finding an earlier run to resume."""

from studies.results.baselines import baseline_names, run_baseline, score_untuned
from studies.results.describing import (
    announcement,
    describe_run,
    finished_run,
    run_fingerprint,
    seed_of_run,
)
from studies.results.finding import (
    earlier_samplers,
    earlier_trials,
    find_studies,
    job_name,
    storage_of_run,
    stored_records,
)
from studies.results.recovering import prefix_of_run, refuse_other_name, run_to_resume
from studies.results.resuming import Resumption, resume_or_restart
from studies.results.scoring import (
    describe_model,
    describe_split,
    describe_trial,
    effects_in,
    fit_trial,
    model_to_save,
    predictions_on_test,
    score_on_blocks,
)
from studies.results.significance import paired_tests
from studies.results.sizing import pick_by_bytes
from studies.results.suspects import mark_suspect_test_rows

__all__ = [
    "Resumption",
    "announcement",
    "baseline_names",
    "describe_model",
    "describe_run",
    "describe_split",
    "describe_trial",
    "earlier_samplers",
    "earlier_trials",
    "effects_in",
    "find_studies",
    "finished_run",
    "fit_trial",
    "job_name",
    "mark_suspect_test_rows",
    "model_to_save",
    "paired_tests",
    "pick_by_bytes",
    "predictions_on_test",
    "prefix_of_run",
    "refuse_other_name",
    "resume_or_restart",
    "run_baseline",
    "run_fingerprint",
    "run_to_resume",
    "score_on_blocks",
    "score_untuned",
    "seed_of_run",
    "storage_of_run",
    "stored_records",
]

"""The page that `tune` and `compare` end with, and that `report` rebuilds."""

import base64
import dataclasses
import os
from importlib import resources

import jinja2
import pandas as pd

from optuna_swarm import first_finished, hide_password
from studies import results
from studies.output import CompareSummary, OutputFolder, RunRecord, TuneSummary, as_csv
from studies.report import tables, wording
from studies.report.cells import Table, values_of
from studies.report.contents import Contents, Trials
from swarm_checks import InputError

_EFFECTS_LEGEND = (
    "Each effect is the change from the average prediction as one input changes and the others "
    "stay. Rows are moved only a small step, so correlated inputs are not pulled apart. Bands and "
    "whiskers are two standard errors, from the folds. They show the model, and prove no cause."
)


def write_report(
    folder: OutputFolder, trials: Trials | None = None, storage: str | None = None
) -> None:
    run = folder.read_record()
    if run is None:
        raise InputError(f"{folder.path} holds no run. Give the --out folder of tune or compare.")
    result = folder.read_summary(run)
    stored = (folder.read_predictions(run), folder.read_effects()) if result else (None, None)
    if trials is None:
        run, trials = _with_stored_trials(folder, run, storage)
    contents = Contents(run, result, *stored, trials)
    shown = _tables(contents)
    values = {name: values_of(table) for name, table in shown.items()}
    if isinstance(result, CompareSummary):
        values["results"] = tables.compare_values(run, result)
        folder.write_table("methods", as_csv(tables.seed_values(result)))
    every_trial = pd.concat(frame for frames in contents.frames.values() for frame in frames)
    folder.write_table("trials", every_trial.to_csv(index=False))
    downloads = {name: as_csv(rows) for name, rows in values.items()}
    for name, text in downloads.items():
        folder.write_table(name, "\ufeff" * (not text.isascii()) + text)

    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    ours = resources.files("studies.report")
    page = environment.from_string((ours / "page.html.jinja").read_text("utf-8")).render(
        run=run,
        contents=contents,
        answers=_answers(contents),
        distrust=result.distrust if result else (),
        warnings=[*run.warnings, *(result.other_warnings if result else ())],
        tables=shown,
        results_legend=wording.compare_legend(run, result)
        if isinstance(result, CompareSummary)
        else "",
        effects_legend=_EFFECTS_LEGEND,
        downloads={
            name: base64.b64encode(text.encode("utf-8-sig")).decode()
            for name, text in downloads.items()
        },
        style=(ours / "page.css").read_text("utf-8"),
        script=(ours / "page.js").read_text("utf-8"),
        plotly=(resources.files("plotly") / "package_data" / "plotly.min.js").read_text("utf-8"),
    )
    folder.write_text(folder.report.name, page)


def _with_stored_trials(
    folder: OutputFolder, run: RunRecord, storage: str | None
) -> tuple[RunRecord, Trials]:
    address = results.storage_of_run(storage, run)
    found = results.find_studies(folder, run, address)
    address = address or os.fspath(folder.database)
    if not found.trials:  # a run creates its first study before it writes run.json
        raise InputError(
            f"{hide_password(address)} is missing or holds no study of "
            "this run, and the report needs its trials. Say where they are with --storage."
        )
    if run.kind == "tune":  # version 1 of run.json does not know the earlier samplers
        record = results.stored_records(address).get(next(iter(found.trials)), {})
        run = dataclasses.replace(run, earlier_samplers=results.earlier_samplers(record))
    return run, {
        sampler: [found.trials.get(found.names[name], []) for name in names]
        for sampler, names in run.studies.items()
    }


def _tables(contents: Contents) -> dict[str, Table]:
    run, result = contents.run, contents.result
    shown = {"columns": [["Column", "Use"], *([c.name, c.use] for c in run.columns)]}
    match result:
        case CompareSummary():
            shown["results"] = tables.compare_table(run, result)
            shown["tests"] = tables.paired_test_table(result)
        case TuneSummary():
            shown["results"] = tables.tune_table(run, result)
            if result.front:
                shown["front"] = tables.front_table(run, result)
    if result and result.baselines:
        shown["baselines"] = tables.baseline_table(result)
    if result and (subsets := tables.tabulate_subsets(result)):
        shown["subsets"] = subsets
    if contents.predictions:
        shown["worst"] = tables.worst_table(contents.predictions)
    return shown


def _answers(contents: Contents) -> dict[str, list[str]]:
    """The first screen: each question with its sentences."""
    run, result, answers = contents.run, contents.result, {}
    if not run.finished:
        studies = [study for studies in contents.trials.values() for study in studies]
        done = sum(len(first_finished(study, run.n_trials)) for study in studies)
        answers["Not finished."] = [
            f"The search has finished {done} of {run.n_trials * len(studies)} trials.",
            "What follows is from an earlier run." if result else "There is no model yet.",
        ]
    if result is None:
        return answers
    if isinstance(result, CompareSummary):
        answers["Which sampler won?"] = wording.compare_answer(run, result)
        model = wording.model_answer(run, result)
        search = [f"The saved run had {result.n_trials} trials."]
    else:
        model, search = wording.tune_answer(run, result), [wording.search_answer(run, result)]
    if (frame := contents.saved_run) is not None:
        search.append(wording.settling(frame["error"].tolist()[: result.n_trials]))
    return answers | {
        "How good is the model?": model,
        "Can you trust it?": [wording.trust_answer(result)],
        "Was the search long enough?": search,
    }

"""The model file by its keys: what version 3 holds, and what becomes of versions 1 and 2."""

import dataclasses
import json
import re
from pathlib import Path

import numpy as np
import optuna
import pandas as pd
import pytest
from sklearn.base import clone

from rvm import RVC, RVR, PoissonRVR, load_model, save_model
from rvm.objective import RVMObjective
from rvm.solver import Calibration
from rvm.tabular import Prior, Reading, make_table_model
from swarm_checks import InputError

V1, V2 = Path(__file__).parent / "v1", Path(__file__).parent / "v2"
MANUAL = Path(__file__).parents[2] / "docs" / "file-formats.md"
rng = np.random.default_rng(0)
TABLE = pd.DataFrame(
    {
        "unused": rng.normal(size=80),
        "size": np.exp(rng.normal(size=80)),
        "colour": rng.choice(["red", "blue"], 80),
    }
)
X = TABLE[["unused", "size"]]
y = rng.poisson(5 * np.sqrt(TABLE["size"]) + 5 * (TABLE["colour"] == "red"))

SHARED_PARAMETERS = (
    "kernel gamma degree coef0 alpha fit_intercept max_vectors start_vectors max_iter tol "
    "random_state warn_at_limit"
)
COVARIANCE = "root basis_means intercept_variance"
SHARED = {
    "": "format format_version task parameters inputs preprocessing kernel vectors weights fit "
    "domain",
    "domain": "columns max_missing_count joint",
    "domain.columns": "low high minimum maximum is_missing_usual is_new_usual max_missing_rate "
    "max_new_rate max_below_rate max_above_rate",
    "parameters": SHARED_PARAMETERS,
    "inputs": "count names",
    "preprocessing": "parameters columns mistyped_rows",
    "preprocessing.parameters": "weights tail_compressions prior gamma keep_outliers",
    "preprocessing.columns": "position encoding weight fill mean scale tail_compression "
    "tail_origin tail_knee tail_mean tail_scale blank_weight lowest highest levels shares "
    "usual_low usual_high",
    "kernel": "name gamma degree coef0 sharpness",
    "vectors": "values training_rows",
    "weights": "values intercepts prior_precisions",
    "fit": "log_evidence passes stop_reason",
}
WITH_INTERVALS = {
    "": "target uncertainty",
    "parameters": "intervals calibration target_range",
    "parameters.calibration": "scale quantiles centres input_weight half_life usual_score",
    "preprocessing": "unknown_correlation unknown_most",
    "preprocessing.columns": "unknown_variance",
    "target": "range range_evidence usual_range keeps_width",
    "uncertainty": "covariance span_root variance_factors novel_variance fallback_variance "
    "max_unexplained "
    "usual_unexplained box_low box_high box_decay error_quantiles error_centres noise_curves",
    "uncertainty.noise_curves": "feature knots values",
    "uncertainty.covariance": COVARIANCE,
}
OF_CLASSES = {
    "": "classes marginalization",
    "marginalization": "imputers patterns offsets variances",
    "marginalization.imputers": "column source knots values blank",
    "parameters": "class_weight",
    "classes": "labels vectors_used covariances",
    "classes.covariances": COVARIANCE,
}
CALIBRATION = Calibration.from_scores(2 * rng.normal(size=50))
TASKS = {
    "regression": (
        RVR(calibration=CALIBRATION),
        [WITH_INTERVALS, {"parameters": "noise", "target": "scale noise_variance"}],
    ),
    "counts": (
        PoissonRVR(calibration=CALIBRATION),
        [WITH_INTERVALS, {"target": "dispersion log_mean_range"}],
    ),
    "classification": (RVC(), [OF_CLASSES]),
}


def read(path):
    with np.load(path, allow_pickle=False) as members:
        return json.loads(members["manifest"].tobytes()), dict(members)


def with_arrays(path):
    manifest, members = read(path)
    return json.loads(
        json.dumps(manifest), object_hook=lambda d: members[d["array"]] if "array" in d else d
    )


def write(path, manifest, members):
    with path.open("wb") as file:
        np.savez(file, **members | {"manifest": np.frombuffer(json.dumps(manifest).encode(), "u1")})


def keys_in(value, section=""):
    """Every (section, key) in a manifest."""
    if isinstance(value, list):
        return {pair for item in value for pair in keys_in(item, section)}
    if not isinstance(value, dict) or "array" in value:
        return set()
    below = [keys_in(item, f"{section}.{key}".lstrip(".")) for key, item in value.items()]
    return {(section, key) for key in value}.union(*below)


def outputs(model, rows):
    if hasattr(model, "classes_"):
        return model.predict_proba(rows)
    return np.array([*model.predict(rows, return_std=True), *model.predict_interval(rows)])


@pytest.fixture
def path(tmp_path):
    return tmp_path / "m.rvm"


@pytest.mark.parametrize("task", TASKS)
def test_the_keys_of_version_3_are_these_and_are_documented(task, path):
    estimator, own = TASKS[task]
    target = y > 7 if task == "classification" else y
    save_model(make_table_model(estimator, np.array([0, 1, 1])).fit(TABLE, target), path)
    manifest, _ = read(path)
    expected = {
        (section, key)
        for part in [SHARED, *own]
        for section, keys in part.items()
        for key in keys.split()
    }
    if not manifest.get("uncertainty", {}).get("noise_curves"):
        expected = {pair for pair in expected if pair[0] != "uncertainty.noise_curves"}
    found = {pair for pair in keys_in(manifest) if "stand_in" not in "".join(pair)}
    assert found == expected
    assert (manifest["format_version"], manifest["task"]) == (3, task)
    assert {key for _, key in keys_in(manifest)} <= set(re.findall(r"`(\w+)`", MANUAL.read_text()))


def test_the_documented_formulas_give_the_prediction_and_the_std(path):
    model = make_table_model(RVR(), np.array([0, 1.2, 0.5]), np.full(3, 0.6)).fit(TABLE, y)
    save_model(model, path)
    file = with_arrays(path)
    number, category = file["preprocessing"]["columns"]
    assert file["inputs"]["names"][number["position"]] == "size" and number["tail_scale"] > 0
    # It lies beyond the training rows, so that every term of the variance counts.
    size = np.clip(400.0, number["lowest"], number["highest"])
    assert size < 400
    plain = (size - number["mean"]) / number["scale"]
    tail = np.arcsinh((size - number["tail_origin"]) / number["tail_knee"])
    tail = (tail - number["tail_mean"]) / number["tail_scale"]
    x = np.r_[
        number["weight"] * (plain + number["tail_compression"] * (tail - plain)),
        category["weight"] * ((np.array(category["levels"]) == "red") - category["shares"]),
    ]
    phi = np.exp(-((x - file["vectors"]["values"]) ** 2) @ file["kernel"]["gamma"])
    mean = file["weights"]["values"][0] @ phi + file["weights"]["intercepts"][0]

    u, covariance = file["uncertainty"], file["uncertainty"]["covariance"]
    whitened = covariance["root"] @ (phi - covariance["basis_means"])
    leverage = covariance["intercept_variance"] + whitened @ whitened
    unexplained = max(1 - np.sum((u["span_root"] @ phi) ** 2), 0)
    novelty = max(
        1 - np.exp(-((x - x.clip(u["box_low"], u["box_high"])) ** 2) @ u["box_decay"]),
        (unexplained - u["usual_unexplained"]) / (1 + 1e-8 - u["usual_unexplained"]),
    )
    a, b, c = u["variance_factors"]
    variance = a * (1 + leverage) + min(b * unexplained, u["novel_variance"]) + c
    assert u["noise_curves"]
    for curve in u["noise_curves"]:
        along = np.append(x, mean)[curve["feature"]]
        variance *= np.exp(2 * np.interp(along, curve["knots"], curve["values"]))
    variance += u["novel_variance"] * novelty + u["fallback_variance"] * novelty**4
    found = model.predict(pd.DataFrame({"size": [400.0], "colour": "red"}), return_std=True)
    assert np.ravel(found) == pytest.approx([mean, file["target"]["scale"] * np.sqrt(variance)])


@pytest.mark.parametrize("named", [True, False])
@pytest.mark.parametrize(
    ("estimator", "target"),
    [
        (RVR(gamma=np.array([0.1, 0.4]), noise=0.2, calibration=CALIBRATION), y),
        (RVR("poly", gamma=[0.1, 0.4], degree=2, fit_intercept=False, random_state=None), y),
        (PoissonRVR("linear", max_vectors=None, warn_at_limit=False), y),
        (RVC(class_weight={0: 1, 1: 2.5, 2: 1}), np.digitize(y, [6, 11])),
        (RVC("sigmoid", class_weight="balanced"), np.where(y > 7, "many", "few")),
        (make_table_model(RVR(calibration=CALIBRATION), [0, 1], np.array([0, 0.5])), y),
        (make_table_model(RVC()), np.where(y > 7, "many", "few").astype(object)),
    ],
)
def test_a_round_trip_keeps_the_parameters_and_the_attributes(estimator, target, named, path):
    rows = X if named else X.to_numpy()
    model = clone(estimator).fit(rows, target)
    save_model(model, path)
    loaded = load_model(path)
    assert (repr(loaded), vars(loaded).keys()) == (repr(model), vars(model).keys())
    assert repr(loaded.get_params()) == repr(model.get_params())
    assert np.array_equal(outputs(loaded, rows), outputs(model, rows))
    before, after = (vars(getattr(each, "rvm_", each)) for each in (model, loaded))
    assert repr(sorted(after.items())) == repr(sorted(before.items()))


def test_a_loaded_model_can_be_fitted_again_to_the_same_intervals(path):
    model = make_table_model(RVR(calibration=CALIBRATION), np.array([0, 1, 1])).fit(TABLE, y)
    save_model(model, path)
    again = clone(load_model(path)).fit(TABLE, y)
    assert np.array_equal(outputs(again, TABLE), outputs(model, TABLE))


def test_the_reading_is_an_optional_section_with_these_keys(path):
    reading = Reading(
        columns=("array", "y"),
        target="y",
        decimal=",",
        missing=("x",),
        codes={"array": (-9.0,)},
        spellings={"array": {"array": "Array"}},
    )
    save_model(make_table_model(RVR()).set_params(reading=reading).fit(X, y), path)
    manifest, members = read(path)
    assert manifest["reading"] == {
        "columns": ["array", "y"],
        "has_header": True,
        "target": "y",
        "decimal": ",",
        "missing": ["x"],
        "codes": [["array", [-9.0]]],
        "date_orders": [],
        "magnitude_columns": [],
        "boolean_columns": [],
        "spellings": [["array", [["array", "Array"]]]],
    }
    assert {"reading", *manifest["reading"]} <= set(re.findall(r"`(\w+)`", MANUAL.read_text()))
    assert load_model(path).reading == reading
    write(path, manifest | {"reading": manifest["reading"] | {"decimal": ";"}}, members)
    with pytest.raises(InputError, match="damaged"):
        load_model(path)


def test_a_model_without_intervals_has_no_uncertainty_section(path):
    model = RVR(intervals=False).fit(X, y)
    save_model(model, path)
    assert "uncertainty" not in read(path)[0]
    assert np.array_equal(load_model(path).predict(X), model.predict(X))
    with pytest.raises(InputError, match="intervals=False"):
        load_model(path).predict_interval(X)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format_version": 99}, r"version 99.*Upgrade"),
        ({"something_new": {}}, r"'something_new'.*Upgrade"),
        ({"format": "another"}, "damaged"),
        ({"format_version": "2"}, "damaged"),
        ({"task": "Popen"}, "damaged"),
        ({"kernel": {}}, "damaged"),
        ({"format_version": 1, "model": {"class": "Popen", "state": {}}}, "damaged"),
    ],
)
def test_a_newer_or_wrong_manifest_is_refused(change, message, path):
    save_model(RVR().fit(X, y), path)
    manifest, members = read(path)
    write(path, manifest | change, members)
    with pytest.raises(InputError, match=message):
        load_model(path)


def test_weights_that_do_not_match_the_vectors_are_refused(path):
    save_model(RVR().fit(X, y), path)
    manifest, members = read(path)
    write(path, manifest, members | {"weights.values": np.ones((1, 99))})
    with pytest.raises(InputError, match="damaged"):
        load_model(path)


@pytest.mark.parametrize("name", ["run/model.rvm", "classes.rvm", "counts.rvm"])
def test_version_1_is_saved_again_as_version_3_with_the_same_arrays(name, path):
    old, rows = load_model(V1 / name), pd.read_csv(V1 / "table.csv")
    save_model(old, path)
    assert np.array_equal(outputs(load_model(path), rows), outputs(old, rows))
    (before, old_members), (after, members) = read(V1 / name), read(path)
    assert (before["format_version"], after["format_version"]) == (1, 3)
    state = before["model"]["state"]["rvm_"]["state"]
    assert np.array_equal(
        members["weights.values"].squeeze(), old_members[state["dual_coef_"]["array"]]
    )


@pytest.mark.parametrize("name", ["run/model.rvm", "classes.rvm", "counts.rvm"])
def test_version_2_is_saved_again_without_its_training_rows(name, path):
    old, rows = load_model(V2 / name), pd.read_csv(V2 / "table.csv")
    save_model(old, path)
    assert np.array_equal(outputs(load_model(path), rows), outputs(old, rows))
    assert read(V2 / name)[1].keys() - read(path)[1].keys() == {"preprocessing.sample"}


def test_version_2_keeps_its_box_cox_inverse_and_its_clipped_intervals(tuned, path):
    save_model(tuned, path)
    manifest, members = read(path)
    manifest["parameters"]["target_range"] = manifest["target"]["range"] = [3, None]
    for key in ("range_evidence", "usual_range", "keeps_width"):
        del manifest["target"][key]
    del manifest["warp"]["straight_below"]
    write(path, manifest | {"format_version": 2}, members)
    save_model(load_model(path), path)
    old = load_model(path)
    assert old.warp_.invert(np.array([-1e6])) == 0 > tuned.warp_.invert(np.array([-1e6]))
    expected = np.maximum(tuned.predict_interval(SHOPS), 3)
    assert np.array_equal(old.predict_interval(SHOPS), expected) and expected[1].min() == 3


def test_no_array_but_the_vectors_holds_training_rows(tuned, path):
    save_model(tuned, path)
    members = read(path)[1]
    encoded = tuned.encoding_.matrix(tuned._read(SHOPS))[:, : len(tuned.rvm_.kernel_.gamma)]
    for name, array in members.items():
        for rows in (SHOPS[["dose", "age", "width"]].to_numpy(), encoded):
            is_distinctive = [len(np.unique(column)) > 100 for column in rows.T]
            has_row = np.isin(rows[:, is_distinctive], array).all(axis=1)
            allowed = tuned.relevance_ if name == "vectors.values" else []
            assert set(np.flatnonzero(has_row)) <= set(allowed), name


@pytest.mark.parametrize("name", ["run/model.rvm", "classes.rvm", "counts.rvm"])
def test_a_version_1_estimator_without_a_table(name, path):
    manifest, members = read(V1 / name)
    write(path, manifest | {"model": manifest["model"]["state"]["rvm_"]}, members)
    plain, inner = load_model(path), load_model(V1 / name).rvm_
    assert repr(plain) == repr(inner)
    rows = 1.1 * inner.relevance_vectors_
    assert np.array_equal(outputs(plain, rows), outputs(inner, rows))


SHOPS = pd.DataFrame({"dose": rng.uniform(0, 10, 200), "shop": rng.choice(list("abcdefgh"), 200)})
SHOPS["age"], SHOPS["width"] = rng.normal(size=(2, 200))
SHOPS.loc[:19, "dose"] = np.nan
SALES = np.exp(
    (SHOPS["dose"] > 6)
    + 0.7 * SHOPS["dose"].isna()
    + 0.5 * np.sin(SHOPS["shop"].map(ord))
    + 0.4 * SHOPS["age"]
    + 0.3 * np.sin(SHOPS["age"] * SHOPS["width"])
    + rng.normal(0, 0.05, 200)
)
OF_A_TUNED_MODEL = {
    "preprocessing.parameters.prior": "weights blank_weights tail_compressions step_variances "
    "blank_variances relevance sharpness gamma rbf_variance matern_variance slope_variance noise "
    "power teaches is_linear moves_vectors cluster_share",
    "terms": "kind slopes column knots values blank",
    "warp": "power shift unit straight_from straight_below spread",
}


@pytest.fixture(scope="module")
def tuned():
    objective = RVMObjective(SHOPS, SALES, cv=0.25, kernel="matern", n_threads=1)
    study = optuna.create_study(sampler=optuna.samplers.RandomSampler(0))
    study.optimize(objective, 2)
    return objective.fit_best(study)


def test_a_tuned_model_adds_these_documented_keys(tuned, path):
    save_model(tuned, path)
    found = {pair for pair in keys_in(read(path)[0]) if pair[0] in OF_A_TUNED_MODEL}
    assert found == {(part, key) for part, keys in OF_A_TUNED_MODEL.items() for key in keys.split()}
    assert {key for _, key in found} <= set(re.findall(r"`(\w+)`", MANUAL.read_text()))
    assert sum(part.endswith("prior") for part, _ in found) == len(dataclasses.fields(Prior))


def test_the_documented_formulas_give_a_tuned_models_prediction(tuned, path):
    save_model(tuned, path)
    file, row = with_arrays(path), {"dose": np.nan, "shop": "c", "age": 0.3, "width": -1.0}
    columns = file["preprocessing"]["columns"]
    cells, x = [row[file["inputs"]["names"][column["position"]]] for column in columns], []
    for column, cell in zip(columns, cells, strict=True):
        if column["encoding"] == "category":
            x += [*column["weight"] * ((np.array(column["levels"]) == cell) - column["shares"])]
            continue
        assert column["tail_scale"] == 0
        value = column["fill"] if np.isnan(cell) else cell
        x.append(column["weight"] * (value - column["mean"]) / column["scale"])
        x += [column["blank_weight"] * np.isnan(cell)] if column["blank_weight"] else []

    def value_of(term):
        if term["kind"] == "trend":
            return term["slopes"] @ x
        cell = cells[term["column"]]
        if term["kind"] == "levels":
            return term["values"][columns[term["column"]]["levels"].index(cell)]
        return term["blank"] if np.isnan(cell) else np.interp(cell, term["knots"], term["values"])

    r = np.sqrt(6 * (x - file["vectors"]["values"]) ** 2 @ file["kernel"]["gamma"])
    phi = np.r_[(1 + r) * np.exp(-r), [value_of(term) for term in file["terms"]]]
    f, warp = file["weights"]["values"][0] @ phi + file["weights"]["intercepts"][0], file["warp"]
    (unknown,) = (
        column["unknown_variance"]
        for column, cell in zip(columns, cells, strict=True)
        if pd.isna(cell)
    )
    points = f + np.sqrt(3 * (warp["spread"] ** 2 + unknown)) * np.array([-1, 0, 1])
    assert points.max() < warp["straight_from"]
    inside = np.maximum(points, warp["straight_below"])
    base = 1 + warp["power"] * inside
    ratios = base ** (1 / warp["power"]) * (1 + (points - inside) / base)
    values = warp["unit"] * ratios - warp["shift"]
    assert tuned.predict(pd.DataFrame([row])) == pytest.approx([values @ [1, 4, 1] / 6])


@pytest.mark.parametrize(
    "damage",
    [
        lambda file: file.pop("terms"),
        lambda file: file["terms"].pop(),
        lambda file: file["terms"][0].update(kind="spline"),
        lambda file: file["terms"][-1].update(column=99),
        lambda file: [term.update(values={"array": "kernel.gamma"}) for term in file["terms"]],
        lambda file: file["warp"].update(power=0),
        lambda file: file["warp"].pop("spread"),
        lambda file: file["warp"].update(straight_below=1e9),
        lambda file: file["target"].update(usual_range=[1, 0]),
        lambda file: file["preprocessing"]["columns"][0].update(weight=0),
        lambda file: file["preprocessing"]["parameters"]["prior"].pop("noise"),
    ],
)
def test_a_tuned_model_whose_parts_do_not_fit_is_refused(tuned, damage, path):
    save_model(tuned, path)
    manifest, members = read(path)
    damage(manifest)
    write(path, manifest, members)
    with pytest.raises(InputError, match="damaged"):
        load_model(path)

"""A run whose study was renamed, deleted or stored elsewhere, or whose files are damaged."""

import dataclasses
import shlex
from pathlib import Path

import optuna
import pytest

from optuna_swarm import hide_password, open_study, read_trials
from studies.commands.outputs import show_outputs
from studies.options import StoreOptions
from studies.output import OutputFolder

TUNE = "tune t.csv --target yield --out run --folds 2 --max-vectors 8"
COMPARE = TUNE.replace("tune", "compare") + " --samplers soa,random --seeds 1 --workers 1"
URL = "sqlite:///run/study.db"


def copy(name, new_name):
    optuna.copy_study(
        from_study_name=name, from_storage=URL, to_storage=URL, to_study_name=new_name
    )


def delete(name):
    optuna.delete_study(study_name=name, storage=URL)


def counts():
    return {s.study_name: s.n_trials for s in optuna.get_all_study_summaries(URL)}


def results():
    files = [path for path in Path("run").rglob("*.*") if "study.db" not in path.name]
    return {path: path.read_bytes() for path in files}


@pytest.mark.parametrize(("line", "name"), [(TUNE, "tune"), (COMPARE, "random-seed0")])
def test_a_renamed_study_is_followed_and_a_deleted_one_is_missed(shell, line, name):
    shell(f"{line} --trials 3")
    before = results()
    for new_name in ("best", "spare"):
        copy(name, new_name)
    delete(name)
    assert f"rename the right one to '{name}'" in shell.refusal(line)
    delete("spare")
    shell("report run")
    assert Path("run/tables/trials.csv").read_bytes() == before[Path("run/tables/trials.csv")]
    assert "Going on with 'best'" in shell(f"{line} --trials 4").stderr
    assert counts()["best"] == 4 and name not in counts()

    before = results()
    for lose in (lambda: delete("best"), Path("run/study.db").unlink):
        lose()
        for command in (line, "report run"):
            assert "is no longer in" in shell.refusal(command)
    assert results() == before and not Path("run/study.db").exists()


def test_a_run_that_died_before_its_first_trial_resumes(shell, monkeypatch):
    def die(*arguments, **keywords):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr("studies.tuned_study.optimize_until", die)
        shell(f"{TUNE} --trials 2", code=130)
    shell("report run")
    Path("run/study.db").unlink()
    assert "starts anew" in shell(TUNE).stderr
    assert counts() == {"tune": 2}


@pytest.mark.parametrize("line", [TUNE, COMPARE])
def test_damaged_files_are_rebuilt_under_the_runs_own_seed_and_name(shell, line):
    shell(f"{line} --trials 3 --seed 5 --study mine")
    before, score = counts(), shell.json("run/result.json")["cv_score"]
    for path in Path("run").rglob("*.json"):
        path.write_text("{")
    assert "Repeat the tune or compare command" in shell.refusal("report run")
    shell(line)
    assert counts() == before and shell.json("run/result.json")["cv_score"] == score
    assert Path("run/run.json.damaged-1").read_text() == "{"
    Path("run/run.json").unlink()
    shell(line)
    assert counts() == before
    assert "Leave out --study" in shell.refusal(f"{line} --study other")


@pytest.mark.parametrize(("name", "text"), [("run.json", '{"km": 5}'), ("report.html", "mine")])
def test_a_study_beside_a_users_file_does_not_make_it_ours(shell, name, text):
    shell(f"{TUNE} --trials 2 --storage mine/study.db")
    Path("mine", name).write_text(text)
    assert f"would replace {name}" in shell.refusal(TUNE.replace("--out run", "--out mine"))
    assert Path("mine", name).read_text() == text


def test_a_sampler_that_cannot_be_rebuilt_is_replaced_only_on_request(shell):
    shell(f"{TUNE} --trials 2")
    open_study("run/study.db", "tune", sampler=optuna.samplers.TPESampler(n_startup_trials=3))
    assert "--sampler soa" in shell.refusal(TUNE)
    shell(f"{TUNE} --trials 3 --sampler soa")
    assert counts() == {"tune": 3}


def dashboards_studies(ran):
    from optuna_dashboard._storage_url import get_storage

    _, argument = shlex.split(ran.stdout.partition("Dashboard:")[2])
    return [study.study_name for study in get_storage(argument).get_all_studies()]


@pytest.mark.parametrize(
    ("line", "name"), [(f"{TUNE} --workers 2", "tune"), (COMPARE, "soa-seed0")]
)
def test_a_journal_is_remembered_and_found_from_another_folder(shell, monkeypatch, line, name):
    assert name in dashboards_studies(shell(f"{line} --trials 2 --storage trials.log"))
    Path("run/run.json").write_text("")
    assert "give them again" in shell.refusal(line)
    shell(f"{line} --storage trials.log")
    shell(f"{line} --trials 3")
    assert len(read_trials("trials.log", [name])[name]) == 3 and not Path("run/study.db").exists()
    before = Path("run/tables/trials.csv").read_text()
    monkeypatch.chdir("run")
    shell("report .")
    assert Path("tables/trials.csv").read_text() == before


def test_the_dashboard_opens_a_folder_with_marks_in_its_name(shell):
    assert dashboards_studies(shell(TUNE.replace("run", "a%20b?") + " --trials 2")) == ["tune"]


@pytest.mark.parametrize(
    "start", ["postgres://me:secret@db/x", "postgresql://db/x?password=secret"]
)
def test_the_dashboards_command_names_the_driver_and_has_no_password(shell, capsys, start):
    shell(f"{TUNE} --trials 1")
    record = dataclasses.replace(
        OutputFolder(Path("run")).read_record(), storage=hide_password(start)
    )
    show_outputs(StoreOptions(out=Path("run"), storage=start), record)
    argument = shlex.split(capsys.readouterr().out)[-1]
    assert argument in ("postgresql+psycopg://me@db/x", "postgresql+psycopg://db/x")

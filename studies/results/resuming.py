"""Whether a run goes on with a folder's studies, starts new ones beside them, or is refused."""

import itertools
import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from rvm.objective import is_same_kernel_choice
from rvm.tabular import TASKS
from studies.errors import advising
from studies.output import DEFAULTS, VERSION_ENTRY, OutputFolder, RunRecord
from swarm_checks import changed_entries, refuse_changes

# The entries of a fingerprint that follow from how a table is read and split. A change of defaults
# moves these. So do the options below, which the fingerprint does not hold by themselves.
_FOLLOW_DEFAULTS = {"the target's data", "the features' data", "the test split", "the folds"}
_ROW_OPTIONS = {"--features", "--drop", "--categorical", "--group", "--test-size", "--folds"}
_ROW_OPTIONS |= {"--known", "--cap"}


@dataclass(frozen=True)
class Resumption:
    restarts: int
    notes: list[str] = field(default_factory=list)  # only when this run is the one that restarts

    @property
    def is_restart(self) -> bool:
        return bool(self.notes)

    def name(self, first_name: str) -> str:
        """The name of a study, which must differ from those of the studies before a restart."""
        return f"{first_name}-{self.restarts + 1}" if self.restarts else first_name


def resume_or_restart(
    folder: OutputFolder | None, earlier: RunRecord | None, now: Mapping[str, Any], command: str
) -> Resumption:
    """Refuse a change that the user made. For one of ours, keep the old results and start anew."""
    if folder is None or earlier is None:
        return Resumption(0)
    # The first release had no weights and no choice of score, and so it did not record them.
    scoring = TASKS[now["the task"]].scoring
    recorded: dict[str, Any] = {VERSION_ENTRY: 1, "the weights": "", "the scoring": scoring}
    recorded |= {"the front": False, "the keep outliers": False}
    recorded |= earlier.fingerprint
    moved = set()
    if is_rescored := recorded[VERSION_ENTRY] < now[VERSION_ENTRY]:
        moved.add(VERSION_ENTRY)
        if recorded[VERSION_ENTRY] == 1 and is_same_kernel_choice(
            recorded["the kernel"], now["the kernel"]
        ):
            moved.add("the kernel")
    if is_rescored and not earlier.command:  # run.json was lost, and with it the options
        moved.add("the folds")
    elif is_rescored or earlier.defaults < DEFAULTS:
        is_same = _row_options(earlier.command) == _row_options(command)
        moved |= _FOLLOW_DEFAULTS if is_same else set()
    before = {key: value for key, value in recorded.items() if key not in moved}
    with advising("Another --out starts a new run."):
        refuse_changes(f"The run in {folder.path}", before, now)
    if not (changed := changed_entries(recorded, now)):
        return Resumption(earlier.restarts)
    kept = folder.keep_results(f"earlier-{earlier.restarts + 1}")
    changed = ["the model" if key == VERSION_ENTRY else key for key in changed]
    note = (
        f"This folder's run was made by an earlier release, and this one differs in "
        f"{', '.join(changed)}. Their scores do not compare, so a new study starts beside the old "
        f"one, from its best trials. The old study stays whole, and the old model and results are "
        f"kept in {kept}."
    )
    return Resumption(earlier.restarts + 1, [note])


def _row_options(command: str) -> set[tuple[str, str]]:
    """Those of the command's options that choose rows and columns, apart from a default value."""
    lexer = shlex.shlex(command, posix=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    lexer.escape = ""  # a backslash is part of a Windows path
    try:
        words = [part for word in lexer for part in word.split("=", word.startswith("--"))]
    except ValueError:  # a quote in a name, which Windows does not escape
        words = command.split()
    pairs = {(a, b.lstrip("0")) for a, b in itertools.pairwise(words) if a in _ROW_OPTIONS}
    return pairs - {("--folds", "5"), ("--test-size", ".2")}

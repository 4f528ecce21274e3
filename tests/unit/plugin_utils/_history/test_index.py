import shutil
import sqlite3
from contextlib import closing
from unittest import mock

import pytest
from ansible_collections.nvmefleet.bench.plugins.module_utils._common.errors import BenchError
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._ansible import history_sources

from support.histories import from_night, history_of, save_nights


@pytest.fixture
def results(tmp_path):
    return save_nights(tmp_path, 10, 3, slower=from_night(7, 1.5))


def timeless(history):
    assert history["changes"]
    return history | {"finished": ""}


def test_only_new_and_changed_runs_are_read_and_removed_ones_are_forgotten(results):
    history_of(results)
    shutil.rmtree(results / "n0")
    shutil.copy(results / "n2/hosts/h0.json", results / "n3/hosts/h0.json")
    with mock.patch.object(history_sources, "digest_of", wraps=history_sources.digest_of) as reading:
        kept = history_of(results)
    assert [call.args[0].path.name for call in reading.call_args_list] == ["n3"]
    shutil.rmtree(results / "history")
    assert (len(kept["runs"]), timeless(kept)) == (9, timeless(history_of(results)))


def run_sql(path, statement):
    with closing(sqlite3.connect(path)) as index:
        index.executescript(statement)


DAMAGE = {
    "text": lambda path: path.write_text("no database " * 100),
    "cut": lambda path: path.write_bytes(path.read_bytes()[:5000]),
    "figures": lambda path: run_sql(path, "UPDATE runs SET columns = zeroblob(length(columns))"),
    "null": lambda path: run_sql(path, "UPDATE runs SET head = NULL"),
    "table": lambda path: run_sql(path, "ALTER TABLE runs RENAME COLUMN head TO tail"),
    "version": lambda path: run_sql(path, "PRAGMA user_version = 99"),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_index_is_built_anew(results, damage):
    before, said = history_of(results), []
    DAMAGE[damage](results / "history/index.sqlite")
    assert timeless(history_of(results, show=said.append)) == timeless(before)
    assert "is being built anew" in said[0]


def test_what_is_damaged_is_named_and_the_rest_counts(results):
    history_of(results)
    (results / "n1/run.json").write_text("{")
    (results / "n2/run.json").unlink()
    (results / "n3/hosts/h0.json").write_text("[]")
    (results / "n4/hosts/h0.json").unlink()
    history = history_of(results)
    assert [(each["run_id"], each["run_id"] in each["reason"]) for each in history["skipped"]] == [
        (f"n{night}", True) for night in (1, 2, 3, 4)
    ]
    assert [run["drives"] for run in history["runs"]] == [3, 2, 2, 3, 3, 3, 3, 3]


def test_a_source_without_a_run_is_refused(tmp_path):
    with pytest.raises(BenchError, match="no run folder"):
        history_of(tmp_path)

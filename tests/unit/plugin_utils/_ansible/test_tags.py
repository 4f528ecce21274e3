import pytest
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._ansible.tags import ROLE_TAGS, unselected_roles


@pytest.mark.parametrize(
    ("asked", "skipped", "selected"),
    [
        ("all", "", "precondition fio_matrix"),
        ("all fio_matrix", "", "precondition fio_matrix"),
        ("inherited fio_matrix", "", "precondition fio_matrix"),
        ("unrelated fio_matrix", "", "fio_matrix"),
        ("precondition", "", "precondition"),
        ("inherited", "precondition", "fio_matrix"),
    ],
)
def test_a_role_is_selected_as_ansible_would_select_its_own_task(asked, skipped, selected):
    variables = {"ansible_run_tags": asked.split(), "ansible_skip_tags": skipped.split()}
    unselected = unselected_roles([*ROLE_TAGS, "inherited"], variables)
    assert [role for role in ("precondition", "fio_matrix") if role not in unselected] == selected.split()

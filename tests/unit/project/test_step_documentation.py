"""The roles' steps get all that they need through documented options."""

import ast
import importlib
import re
from contextlib import suppress
from unittest import mock

import pytest
import yaml
from ansible.module_utils.basic import AnsibleModule
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._ansible.task_options import PLUGINS, documented_options

from support.paths import REPOSITORY

ACTIONS = sorted(path.stem for path in REPOSITORY.glob("plugins/action/*.py"))
PUBLIC_MODULES = {"nvme_info"}
TASK_FILES = "\n".join(path.read_text() for path in REPOSITORY.glob("roles/*/[tv]a[sr]*/*.yml"))
PRIVATE_VARIABLE = r"\b__[a-z]+_[a-z_]*[a-z]\b"


def strings_in(*paths):
    nodes = (node for path in paths for node in ast.walk(ast.parse(path.read_text())))
    return {node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)}


def test_no_plugin_reads_a_private_variable_of_the_roles():
    code = (
        path for folder in ("action", "callback", "*_utils") for path in REPOSITORY.glob(f"plugins/{folder}/**/*.py")
    )
    assert [text for text in strings_in(*code) if re.search(PRIVATE_VARIABLE, text)] == []


@pytest.mark.parametrize("action", ACTIONS)
def test_each_documented_option_is_read(action):
    path = REPOSITORY / f"plugins/action/{action}.py"
    shared = [
        path.parents[1] / f"plugin_utils/_ansible/{name}.py"
        for name in re.findall(r"_ansible\.(\w+)", path.read_text())
    ]
    assert documented_options(action).keys() - strings_in(path, *shared) == set()


def test_each_result_that_is_passed_by_name_is_one_that_a_task_sets():
    defaults = repr([option.get("default") for action in ACTIONS for option in documented_options(action).values()])
    passed = {
        *re.findall(r"(?:_from:|^  -) (__\w+)", TASK_FILES, re.MULTILINE),
        *re.findall(PRIVATE_VARIABLE, defaults),
    }
    registered = {*re.findall(r"register: (\w+)", TASK_FILES), *re.findall(r"set_fact:\s+(\w+):", TASK_FILES)}
    assert (len(passed) > 10, passed - registered) == (True, set())


def test_the_roles_list_the_tuning_results_in_the_documented_order():
    passed = yaml.safe_load((REPOSITORY / "roles/nvmefleet/vars/main.yml").read_text())["__nvmefleet_tuning_results"]
    assert passed == documented_options("start_run")["tuning_from"]["default"]


@pytest.mark.parametrize("name", sorted(path.stem for path in REPOSITORY.glob("plugins/modules/host_*.py")))
def test_a_host_module_takes_just_the_options_that_it_documents(name):
    with mock.patch.object(AnsibleModule, "__init__", side_effect=StopIteration) as made, suppress(StopIteration):
        importlib.import_module(f"{PLUGINS}.modules.{name}").main()
    documented = {option: dict(fields, description=None) for option, fields in documented_options(name).items()}
    assert {option: dict(fields, description=None) for option, fields in made.call_args.args[0].items()} == documented


def test_every_module_but_the_public_ones_says_that_it_is_internal():
    modules = (
        importlib.import_module(f"{PLUGINS}.modules.{path.stem}") for path in REPOSITORY.glob("plugins/modules/*.py")
    )
    docs = [yaml.safe_load(module.DOCUMENTATION) for module in modules]
    assert {each["module"] for each in docs if not each["short_description"].endswith("(internal)")} == PUBLIC_MODULES


def test_precondition_passes_each_of_its_variables_on_to_the_role_that_makes_the_plan():
    role = REPOSITORY / "roles/precondition"
    (task,) = yaml.safe_load((role / "tasks/contribute.yml").read_text())
    passed = task["ansible.builtin.set_fact"]["__precondition_variables"]
    assert passed.keys() == yaml.safe_load((role / "defaults/main.yml").read_text()).keys()

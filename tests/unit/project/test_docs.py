import json
import re
import shlex
from itertools import pairwise

import pytest
import yaml
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._analysis.findings import Code
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._config.criteria import check_matches, limits_of
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._config.drive_inputs import read_selectors
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._config.inputs import VARIABLES
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._config.rungs import (
    ladder_matrix,
    read_repeats,
    read_rungs,
)
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._config.suites import read_matrix
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._plan.costs import estimate
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._plan.planning import plan_work
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._plan.preconditioning import Preconditioning

from support.builders import inputs, plan, target
from support.fleets import (
    CORES,
    OPTANE,
)
from support.paths import REPOSITORY

EXAMPLE = REPOSITORY / "inventories/example"
PAGES = [REPOSITORY / "README.md", *REPOSITORY.glob("docs/*.md"), *REPOSITORY.glob("roles/*/README.md")]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere_and_the_readme_leads_to_every_page():
    links = [
        (page, *link) for page in PAGES for link in re.findall(r"]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text())
    ]
    targets = [(page, (page.parent / name).resolve() if name else page, anchor) for page, name, anchor in links]
    assert [each for each in targets if not each[1].exists() or (each[2] and each[2] not in anchors(each[1]))] == []
    assert set(PAGES[1:]) <= {target for page, target, _anchor in targets if page == PAGES[0]}


def examples(language):
    return [block for page in PAGES for block in re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL)]


def extra_variables(command):
    given = {}
    for extra in (extra for option, extra in pairwise(shlex.split(command, comments=True)) if option == "-e"):
        given |= json.loads(extra) if extra[0] == "{" else dict(each.split("=") for each in extra.split())
    return given


def example_variables():
    """Those of each YAML example and of each command."""
    found = [*map(yaml.safe_load, examples("yaml")), *map(extra_variables, "".join(examples("sh")).splitlines())]
    return [given for given in found if given and isinstance(given, dict)]


def on_example_inventory(given):
    inventory = yaml.safe_load((EXAMPLE / "group_vars/optane_hosts.yml").read_text())
    return inputs(**inventory | given | {"kernel_tuning_reboot": True})


@pytest.mark.parametrize("given", example_variables(), ids=lambda given: next(iter(given)))
def test_each_example_is_accepted_on_top_of_the_example_inventory(given):
    assert [name for name in given if name not in VARIABLES and not name.startswith(("ansible_", "awx_"))] == []
    own = on_example_inventory(given)
    assert read_rungs(own) and read_selectors(own, lambda path, _where: path)
    steps = read_matrix(own).points
    for line in [] if "fleet_report_limits" in given else limits_of({"a": own}):
        check_matches(line, [plan([target(OPTANE)], steps)], is_whole_fleet=False)


@pytest.mark.parametrize("command", re.findall(r"ansible-playbook .*(?:site|ladder)\.yml.*", "".join(examples("sh"))))
def test_each_command_stays_within_the_default_wear_of_a_p4800x(command):
    own = on_example_inventory(extra_variables(command))
    climbs = "ladder.yml" in command
    rungs = [rung["name"] for rung in read_rungs(own)] if climbs else []
    matrix = ladder_matrix(own) if climbs else read_matrix(own)
    work = plan_work([target(OPTANE)], Preconditioning("auto"), matrix, read_repeats(own, climbs), rungs)
    costs = estimate(plan([target(OPTANE)], []) | work, CORES, {}, 0)
    assert costs["drive_writes"]["A"] <= float(own["nvmefleet_max_drive_writes"])


def test_an_empty_extra_variable_sets_the_inventorys_limits_aside():
    limit = {"fleet_report_limits": [{"point": "*", "metric": "iops", "min": 1}]}
    aside = limit | extra_variables("-e fleet_report_limits=")
    assert [len(limits_of({"a": inputs(**given)})) for given in (limit, aside)] == [1, 0]


def test_each_command_names_a_playbook_and_a_group_that_exist():
    commands = "".join(examples("sh"))
    playbooks = set(re.findall(r"ansible-playbook .*?(\S+\.yml)", commands))
    assert playbooks and [name for name in playbooks if not (REPOSITORY / name).exists()] == []
    assert set(re.findall(r" -l (\w+)", commands)) == yaml.safe_load((EXAMPLE / "hosts.yml").read_text()).keys()


def test_the_docs_list_every_code_with_its_severity():
    rows = re.findall(r"^\| (fail|incomplete|warning) \| (.*?) \|", (REPOSITORY / "docs/judging.md").read_text(), re.M)
    listed = {code: severity for severity, cell in rows for code in re.findall(r"`(\w+)`", cell)}
    assert listed == {code.name.lower(): code.severity for code in Code}

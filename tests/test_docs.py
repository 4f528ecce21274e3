import json
import re
import shlex
from itertools import pairwise

import pytest
import yaml
from ansible_collections.nvmefleet.bench.plugins.plugin_utils.criteria import check_matches, lines_of
from ansible_collections.nvmefleet.bench.plugins.plugin_utils.drive_inputs import read_selectors
from ansible_collections.nvmefleet.bench.plugins.plugin_utils.inputs import VARIABLES
from ansible_collections.nvmefleet.bench.plugins.plugin_utils.rungs import read_rungs
from ansible_collections.nvmefleet.bench.plugins.plugin_utils.suites import read_matrix
from builders import inputs
from conftest import REPOSITORY

EXAMPLE = REPOSITORY / "inventories/example"
PAGES = [REPOSITORY / "README.md", *REPOSITORY.glob("docs/*.md"), *REPOSITORY.glob("roles/*/README.md")]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere_and_the_readme_leads_to_every_page():
    links = [(page, *link) for page in PAGES for link in re.findall(r"]\(([^)#]*)#?([^)]*)\)", page.read_text())]
    targets = [(page, (page.parent / name).resolve() if name else page, anchor) for page, name, anchor in links]
    assert [each for each in targets if not each[1].exists() or (each[2] and each[2] not in anchors(each[1]))] == []
    assert set(PAGES[1:]) <= {target for page, target, _anchor in targets if page == PAGES[0]}


def examples(language):
    return [block for page in PAGES for block in re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL)]


def example_variables():
    """Those of each YAML example and of each command's -e."""
    found = [given for given in map(yaml.safe_load, examples("yaml")) if isinstance(given, dict)]
    for line in "".join(examples("sh")).splitlines():
        words = shlex.split(line, comments=True)
        for extra in (extra for option, extra in pairwise(words) if option == "-e"):
            found.append(json.loads(extra) if extra[0] == "{" else dict(each.split("=") for each in extra.split()))
    return found


@pytest.mark.parametrize("given", example_variables(), ids=lambda given: next(iter(given)))
def test_each_example_is_accepted_on_top_of_the_example_inventory(given):
    assert [name for name in given if name not in VARIABLES and not name.startswith(("ansible_", "awx_"))] == []
    inventory = yaml.safe_load((EXAMPLE / "group_vars/optane_hosts.yml").read_text())
    own = inputs(**inventory | given | {"kernel_tuning_reboot": True})
    assert read_rungs(own) and read_selectors(own, lambda path, _where: path)
    steps = read_matrix(own).points
    for line in [] if "fleet_report_limits" in given else lines_of({"a": own}):
        check_matches(line, steps)


def test_each_command_names_a_playbook_and_a_group_that_exist():
    commands = "".join(examples("sh"))
    playbooks = set(re.findall(r"ansible-playbook .*?(\S+\.yml)", commands))
    assert playbooks and [name for name in playbooks if not (REPOSITORY / name).exists()] == []
    assert set(re.findall(r" -l (\w+)", commands)) == yaml.safe_load((EXAMPLE / "hosts.yml").read_text()).keys()

import pytest
import yaml
from ansible_collections.nvmefleet.bench.plugins.module_utils._drives.sysfs import blank_drive
from ansible_collections.nvmefleet.bench.plugins.module_utils._model.setting_state import outcome
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._analysis.fleet_audit import build_audit
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._render.audit_outputs import consent_file, render_audit

from support.fleets import OPTANE


def host(number, kernel="6.1", **more):
    drive = {**blank_drive("nvme", "/dev/nvme0n1", 375 * 10**9), "id": f"0{number}", "serial": f"0{number}"}
    drive |= {"model": "P4800X", "firmware": "E2010435", "wwid": f"eui.{number}", "transport": "pcie"}
    return {
        "system": {"kernel": kernel, "uptime_s": number},
        "settings": [outcome("governor", "performance", "active")],
        "findings": [{"name": "aspm", "drive": drive["id"], "text": "ASPM is on"}],
        "drives": [{**drive, "selected": True, "users": [], "contents": [], **more}],
    }


def test_500_hosts_fit_on_a_screen_and_the_odd_ones_are_named():
    hosts = {f"h{number}": host(number) for number in range(500)}
    hosts |= {"h7": host(7, kernel="5.10"), "h8": host(8, firmware="E2010325"), "h9": host(9, users=["mounted"])}
    lines = render_audit(build_audit(hosts, ["down"], "production")).splitlines()
    assert len(lines) <= 24
    assert max(map(len, lines)) <= 120
    assert "  kernel: 5.10 on h7; 6.1 on 499 hosts" in lines
    assert "  firmware of P4800X: E2010325 on h8; E2010435 on 499 hosts" in lines
    assert any(line.split()[:2] == ["h9", "1"] and line.endswith("in use") for line in lines)


def test_the_consent_file_has_only_idle_empty_local_selected_drives_and_keeps_serials_text():
    unfit = [
        {"users": ["swap"]},
        {"contents": ["ext4"]},
        {"selected": False},
        {"transport": "tcp"},
        {"id": "/dev/nvme0n1"},
    ]
    unfit += [{"wwid": "shared"}] * 2
    hosts = {"good": host(123), **{f"h{number}": host(number, **more) for number, more in enumerate(unfit)}}
    consent = yaml.safe_load(consent_file(build_audit(hosts, [], "production")))
    assert consent == {"optane_hosts": {"hosts": {"good": {"drives_erase": ["0123"]}}}}


@pytest.mark.parametrize(
    ("drives", "hint"),
    [
        ([], "name it in drives_select with path:"),
        ([{"selected": False}], 'drives_select: [{model: "SAMSUNG X"}]'),
        ([{"selected": True, "contents": ["ext4"]}], "drives_erase_signatures"),
    ],
)
def test_an_audit_that_finds_no_drive_for_consent_says_what_to_do(drives, hint):
    drives = [{**OPTANE, "model": "SAMSUNG X", "users": [], "contents": [], **each} for each in drives]
    audit = build_audit({"a": {"system": {}, "settings": [], "findings": [], "drives": drives}}, [], "production")
    assert hint in " ".join(render_audit(audit).split())

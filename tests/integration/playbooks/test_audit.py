import json

import yaml

from support.commands import sh
from support.paths import REPOSITORY


def test_the_playbook_changes_nothing_and_tells_the_drives_apart(play, make_loop, down, tmp_path):
    blank, formatted, unsigned = loops = [make_loop() for _ in range(3)]
    sh("mkfs.ext4", "-q", formatted.path)
    with open(unsigned.path, "r+b") as disk:
        disk.write(b"a database's raw pages")
    before = [loop.checksum() for loop in loops]
    selectors = [{"path": loop.path} for loop in loops]
    played = play(playbook=REPOSITORY / "playbooks/audit.yml", hosts={"down": down, "a": None}, drives_select=selectors)
    audit = json.loads((played.folder / "audit.json").read_text())
    assert audit["missing"] == ["down"]
    contents = {drive["path"]: drive["contents"] for drive in audit["hosts"]["a"]["drives"] if drive["selected"]}
    assert contents == {blank.path: [], formatted.path: ["ext4"], unsigned.path: ["data without a signature"]}
    assert {each["name"] for each in audit["settings"]} == {"rcu_nocbs", "poll_queues", "governor", "irqbalance"}
    consent = yaml.safe_load((played.folder / "consent.yml").read_text())
    assert consent["optane_hosts"]["hosts"] == {"a": {"drives_erase": [blank.path]}}
    assert "holds ext4" in played.words
    assert [loop.checksum() for loop in loops] == before
    assert not (tmp_path / "state").exists()

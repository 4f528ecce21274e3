"""Which hosts dropped out of a run, and why. No verdict depends on the callback, which only adds Ansible's words.

Each task runs in a process of its own, so our actions note their failures in this playbook's temporary folder.
The notes reach the run's folder with the report, and a playbook that is refused leaves a stored run as it was.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from ansible import constants

from .._results.run_folder import Loss, RunFolder

LONGEST_REASON = 600
NO_CAUSE = {"msg": "it left the play, or the play was stopped for all hosts. The playbook's output has the cause"}


def loss_of(result: Mapping[str, Any]) -> Loss:
    """Describe a loss, from the result of the task that failed."""
    said = " ".join(str(result.get("msg") or result.get("stderr") or "no reason was given").split())
    said = said.removeprefix("Task failed: ")[:LONGEST_REASON]
    if result.get("unreachable"):
        return {"reason": f"unreachable: {said}", "code": "unreachable"}
    if result.get("nvmefleet_absent"):
        return {"reason": said, "code": "no_drive"}
    return {"reason": f"failed: {said}", "code": "failed"}


def noted() -> RunFolder:
    """The folder for this playbook's notes. It has a manifest once the playbook has begun a run."""
    return RunFolder(Path(constants.DEFAULT_LOCAL_TMP, "nvmefleet"))


def begin_run(hosts: Iterable[str]) -> None:
    """Note that a run has begun. These hosts are in the play, so any earlier failure of theirs was rescued."""
    noted().begin("", [])
    for host in hosts:
        noted().forget_loss(host)


def run_has_begun() -> bool:
    return noted().exists()


def disks_file(host: str) -> Path:
    """The file for the disks of a host on which find_drives failed.

    In the result, Ansible would print them all with the failure.
    """
    return noted().path / RunFolder.file_name("disks", host)


def dropped_hosts(variables: Mapping[str, Any]) -> dict[str, bool]:
    """Each host that has left the play, and whether that is because it is unreachable.

    Ansible counts a host that failed in an earlier play as current, and never one that is unreachable.
    """
    reachable = {*variables["ansible_current_hosts"], *variables["ansible_failed_hosts"]}
    dropped = set(variables["ansible_play_hosts_all"]).difference(variables["ansible_play_hosts"])
    return {host: host not in reachable for host in dropped}


def store_losses(
    folder: RunFolder, hosts: Iterable[str], dropped: Mapping[str, bool], seen: Mapping[str, Loss]
) -> None:
    """Save this playbook's losses in the run's folder.

    `seen` has each host's last failure as the callback saw it; a rescued task leaves one too, and loses no host.
    """
    for host in set(hosts).intersection(folder.manifest()["expected"]):
        loss = noted().loss(host)
        if not loss and host in dropped:
            loss = loss_of({"unreachable": True} if dropped[host] else NO_CAUSE)
            loss = seen[host] if host in seen and seen[host]["code"] == loss["code"] else loss
        if loss:
            folder.save_loss(host, loss)

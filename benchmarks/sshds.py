"""Hosts that are each a real sshd, on a loopback port of its own."""

from __future__ import annotations

import getpass
import os
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any


@contextmanager
def sshds(folder: Path, count: int) -> Iterator[dict[str, dict[str, Any]]]:
    """Gives each host's inventory variables."""
    key = folder / "key"
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
    if os.geteuid() == 0:
        os.makedirs("/run/sshd", exist_ok=True)  # Its service would have made it.
    settings = f"HostKey={key} AuthorizedKeysFile={key}.pub StrictModes=no UsePAM=no PidFile=none LogLevel=ERROR"
    settings += " ListenAddress=127.0.0.1 PasswordAuthentication=no KbdInteractiveAuthentication=no"
    settings += " KexAlgorithms=curve25519-sha256"  # The default costs the client more than Ansible does.
    options = [*(f"-o{each}" for each in settings.split()), "-oSubsystem=sftp internal-sftp"]
    hosts = {}
    with ExitStack() as stack:
        for number in range(count):
            with socket.create_server(("127.0.0.1", 0)) as free:
                port = free.getsockname()[1]
            server = stack.enter_context(
                subprocess.Popen(["/usr/sbin/sshd", "-D", "-e", "-f", os.devnull, "-p", str(port), *options])
            )
            stack.callback(server.terminate)
            _wait_for(server, port)
            hosts[f"host{number}"] = {
                "ansible_connection": "ssh",
                "ansible_host": "127.0.0.1",
                "ansible_port": port,
                "ansible_user": getpass.getuser(),
                "ansible_timeout": 120,
                "ansible_ssh_private_key_file": str(key),
                "ansible_ssh_common_args": "-oStrictHostKeyChecking=no -oUserKnownHostsFile=/dev/null -oLogLevel=ERROR",
            }
        yield hosts


def _wait_for(server: subprocess.Popen[bytes], port: int) -> None:
    """Without connecting, which sshd would log as an error."""
    while f"0100007F:{port:04X} 00000000:0000 0A" not in Path("/proc/net/tcp").read_text():
        if server.poll() is not None:
            raise RuntimeError(f"sshd did not start on port {port}")
        time.sleep(0.01)

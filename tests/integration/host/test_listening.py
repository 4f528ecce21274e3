"""The listener that passes a runner's news on to the controller."""

import json
import socket
import subprocess
import sys
import uuid

from ansible_collections.nvmefleet.bench.plugins.plugin_utils._ansible.following import LISTEN


def test_a_runner_that_dies_before_it_takes_the_connection_is_seen_to_end():
    address = uuid.uuid4().hex
    with socket.socket(socket.AF_UNIX) as runner:
        runner.bind(f"\0{address}")
        runner.listen()
        listener = subprocess.Popen([sys.executable, "-IS", "-c", LISTEN, address], stdout=subprocess.PIPE)
        assert json.loads(listener.stdout.readline()) == {"event": "connected"}
    assert listener.communicate()[0].strip() == b'{"event": "closed"}'

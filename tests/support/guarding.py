"""Finding and claiming a drive, with the state folder in the working directory."""

from pathlib import Path

from ansible_collections.nvmefleet.bench.plugins.module_utils._drives import guard
from ansible_collections.nvmefleet.bench.plugins.module_utils._drives.ledger import Ledger
from ansible_collections.nvmefleet.bench.plugins.module_utils._drives.targets import Consent, find_targets
from ansible_collections.nvmefleet.bench.plugins.module_utils._host.system import System


def find(selector, erase=(), signatures=(), read_in_use=False):
    consent = Consent(list(erase), list(signatures), read_in_use)
    return find_targets(System(), [selector], consent, Path("state").absolute())[0]


def claim_of(target, writing):
    return guard.claim(System(), Ledger(Path("state")), target, writing)

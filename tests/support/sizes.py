"""The size of seeded simulations: small in `make test`, and full in `make simulate`."""

import os


def sized(small, full):
    return full if os.environ.get("FULL_SIMULATIONS") else small

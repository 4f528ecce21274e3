"""Expecting that an input is refused."""

import re

import pytest
from ansible_collections.nvmefleet.bench.plugins.module_utils._common.errors import BenchError


def refused(text):
    return pytest.raises(BenchError, match=re.escape(text))

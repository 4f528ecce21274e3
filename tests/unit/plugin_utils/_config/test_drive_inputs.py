import pytest
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._config.drive_inputs import read_consent, read_selectors

from support.builders import inputs
from support.refusals import refused


def selectors(value):
    return read_selectors(inputs(drives_select=value), lambda path, _where: path)


@pytest.mark.parametrize(
    ("value", "message"),
    [
        ([], "is empty"),
        (["/dev/nvme0n1"], "is not a selector"),
        ([{"seriall": "A"}], "Did you mean serial?"),
        ([{"serial": 123}], "Put it in quotes"),
        ([{"serial": "A", "model": "B"}], "exactly one"),
        ([{"file": "/x"}], "file with size"),
        ([{"file": "/x", "size": "big"}], "'big' is not a size"),
        ([{"file": "/x", "size": "4k"}], "minimum size"),
        ([{"file": "/x\ny", "size": "4M"}], "control character"),
        ([{"file": "/x", "size": "4M"}] * 2, "twice"),
        ([{"path": "nvme0n1"}], "not a full path"),
        ([{"query": "[?model =="}], "the query"),
    ],
)
def test_a_bad_selector_is_refused(value, message):
    with refused(message):
        selectors(value)


@pytest.mark.parametrize("value", [[83], 83, [True], [None]])
def test_a_consent_that_yaml_did_not_read_as_text_is_refused(value):
    with refused("Put it in quotes"):
        read_consent(inputs(drives_erase=value))

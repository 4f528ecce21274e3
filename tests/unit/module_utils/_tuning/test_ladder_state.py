from ansible_collections.nvmefleet.bench.plugins.module_utils._tuning.editor import editing
from ansible_collections.nvmefleet.bench.plugins.module_utils._tuning.ladder_state import END, rung_left_on, to_apply


def test_a_host_knows_its_own_tuning_and_that_it_is_on_a_rung(tree):
    def tune(given, rung):
        with editing(tree, tree.path("/state"), check=False) as editor:
            wanted = to_apply(editor, given, rung)
        return wanted, rung_left_on(tree, tree.path("/state"))

    assert tune({"governor": "performance"}, None) == ({"governor": "performance"}, "")
    assert tune({"governor": None, "turbo": "off"}, "turbo") == ({"governor": None, "turbo": "off"}, "turbo")
    assert tune({"governor": None}, END) == ({"governor": "performance"}, "turbo")
    assert tune({"turbo": None}, END) == ({"turbo": None}, "")

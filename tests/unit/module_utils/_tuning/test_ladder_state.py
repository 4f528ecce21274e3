from ansible_collections.nvmefleet.bench.plugins.module_utils._tuning import ladder_state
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


def test_a_stopped_ladder_tunes_no_further_and_only_one_playbook_returns_the_host(tmp_path):
    assert ladder_state.why_not_to_tune(tmp_path, "turbo", "ladder") == ""
    ladder_state.stop_ladder(tmp_path)
    calls = [("turbo", "ladder"), (None, "tune"), ("@end", "stop"), ("@end", "ladder"), ("@end", "stop")]
    assert [bool(ladder_state.why_not_to_tune(tmp_path, *call)) for call in calls] == [True, False, False, True, False]
    ladder_state.forget_stop(tmp_path)
    assert [ladder_state.why_not_to_tune(tmp_path, rung, "next") for rung in ("turbo", "@end")] == ["", ""]

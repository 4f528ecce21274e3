from ansible_collections.nvmefleet.bench.plugins.plugin_utils._ansible.awx import as_events


def test_text_is_shown_in_pieces_that_awx_does_not_cut():
    text = "\n".join(["", *["x" * 119] * 50, *[""] * 600, *["y"] * 900, "", "end"])
    pieces = list(as_events(text))
    assert "".join(pieces) == text
    assert max(len(piece.replace("\n", "\r\n")) for piece in [*pieces, *as_events("z" * 5000)]) <= 1022

"""Latencies for property tests."""

from hypothesis import strategies as st

latencies = st.lists(st.integers(0, 2**34 - 1) | st.integers(5_000, 20_000), min_size=1, max_size=60)
fleets = st.lists(latencies, min_size=1, max_size=8)

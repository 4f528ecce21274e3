"""Where the repository, the stored files and the published results are."""

import os
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).resolve().parents[2]
CORPUS = Path(os.environ.get("NVMEFLEET_CORPUS", REPOSITORY.parent / "shared/corpus"))
published = pytest.mark.skipif(not CORPUS.is_dir(), reason="NVMEFLEET_CORPUS names no folder of published results")
STORED = REPOSITORY / "tests/stored"
STAND_INS = REPOSITORY / "tests/support/stand_ins"

"""Fixtures that give what the real fio prints."""

import os
import re

import pytest

from support.commands import sh

JOB = ("--size=4M", "--runtime=200ms", "--time_based=1", "--direct=1", "--ioengine=libaio")
READ = ("--name=r", "--rw=randread")


@pytest.fixture(scope="session")
def fio(tmp_path_factory):
    scratch = tmp_path_factory.mktemp("fio") / "scratch"
    scratch.write_bytes(os.urandom(4 * 2**20))

    def run(*options, form="json+"):
        return sh("fio", f"--output-format={form}", f"--filename={scratch}", *JOB, *options)

    run.scratch = scratch
    return run


@pytest.fixture(scope="session")
def clean(fio):
    """One run in each of fio's forms."""
    both = fio(*READ, "--iodepth=4", "--lat_percentiles=1", form="normal,json+")
    start, end = both.index("\n{") + 1, both.rindex("\n}") + 3
    plain = re.sub(r',\s*"bins" : \{[^}]*\}', "", both[start:end])
    return {"json+": both[start:end], "json": plain, "text": both[:start] + both[end:], "both": both}

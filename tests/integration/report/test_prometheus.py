import json
import subprocess

from support.fleets import READ_1
from support.odd_names import ODD


def test_promtool_accepts_the_metrics(odd):
    text = (odd.path / "report.prom").read_text(encoding="utf-8")
    checked = subprocess.run(["promtool", "check", "metrics"], input=text.encode(), capture_output=True, check=False)
    assert (checked.returncode, checked.stdout + checked.stderr) == (0, b"")
    samples = dict(line.rsplit(" ", 1) for line in text.splitlines() if not line.startswith("#"))
    assert len(samples) == text.count("\nnvmefleet_")
    assert samples['nvmefleet_verdict{verdict="fail"}'] == "1"
    (p99,) = (
        v for k, v in samples.items() if k.startswith(f'nvmefleet_latency_seconds{{point="{READ_1}"') and '"p99"' in k
    )
    assert float(p99) == odd.report["points"][0]["latency_ns"]["p99"] / 1e9
    assert f"host={json.dumps(ODD[2])}" in text

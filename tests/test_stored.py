"""What users have stored still opens. The files in stored/ are never rewritten."""

import json

from support.product import ROOT, finding

STORED = ROOT / "tests/stored"


def holds(new, old):
    """Fields may have been added."""
    if isinstance(old, dict):
        return all(key in new and holds(new[key], old[key]) for key in old)
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


def test_format_1():
    (saved,) = json.loads((STORED / "model-report-1.json").read_text())["findings"]
    assert holds(finding(STORED / "model-report-1.json"), saved)
    again = finding("model-shrunk-1.gz", "model-journal-1.gz", cwd=STORED)
    assert again["allocation"]["state"] == "freed"
    assert "a freed allocation" in again["kernel"]["arguments"][2]["points_to"]
    for argument in saved["kernel"]["arguments"]:
        del argument["points_to"]  # prose, which a new diagnosis may word otherwise
    for field in ("signature", "occurrences", "access", "allocation", "launches", "kernel"):
        assert holds(again[field], saved[field])

"""Running the program under test."""

import json
import os
import subprocess
from functools import cache
from pathlib import Path

from jsonschema import Draft202012Validator

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("CUWHY_BUILD") or ROOT / "build")
CUWHY = BUILD / "analyzer/cuwhy"
DEMO = ROOT / "examples/labels.nvcudmp.gz"
HANG_SECONDS = 120
# By default a sanitizer exits with 1, which would pass for a finding.
SANITIZER_OPTIONS = {"ASAN_OPTIONS": "exitcode=99", "UBSAN_OPTIONS": "exitcode=99"}


@cache
def is_sanitized():
    return b"__asan_init" in CUWHY.read_bytes()


def cuwhy(*arguments, env=None, statuses=(0, 1, 2), **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
    result = subprocess.run(
        [CUWHY, *arguments],
        timeout=HANG_SECONDS,
        check=False,
        env=os.environ | SANITIZER_OPTIONS | (env or {}),
        **options,
    )
    result.stdout, result.stderr = (result.stdout or b"").decode(), result.stderr.decode()
    assert result.returncode in statuses and result.returncode != 99, result.stderr
    return result


@cache
def _validator():
    schema = json.loads((ROOT / "docs/report.schema.json").read_text())
    Draft202012Validator.check_schema(schema)
    return Draft202012Validator(_closed(schema))


def _closed(node):
    """Readers must allow new fields, but we must not write one that the schema lacks."""
    if not isinstance(node, dict):
        return node
    closed = {key: _closed(value) for key, value in node.items()}
    return closed | {"additionalProperties": False} if "properties" in node else closed


def validated(text):
    report = json.loads(text)
    _validator().validate(report)
    return report


def report(*arguments, **options):
    return validated(cuwhy("--format", "json", *arguments, **options).stdout)


def finding(*arguments, **options):
    (only,) = report(*arguments, **options)["findings"]
    return only


def hint_ids(found):
    return [hint["id"] for hint in found["hints"]]


def tool(name, *arguments, **options):
    return subprocess.check_output(
        [BUILD / "tests/tools" / name, *map(str, arguments)], text=True, **options
    )

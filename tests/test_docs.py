"""The manual agrees with the program."""

import re

from support.cases import make
from support.product import ROOT, cuwhy


def test_the_report_in_the_readme_is_real(tmp_path):
    path, _ = make("nll-forward-2d-from-one-2.10.0-sm90", tmp_path)
    path.rename(tmp_path / "core.gpu07.4121.nvcudmp")
    report = cuwhy("core.gpu07.4121.nvcudmp", cwd=tmp_path).stdout
    assert "target[" in report
    assert report in (ROOT / "README.md").read_text()


def test_the_report_in_the_tutorial_is_real(tmp_path):
    make("corrupt-index-sm90-lineinfo", tmp_path)[0].rename(tmp_path / "core.gpu07.4121.nvcudmp")
    report = cuwhy("core.gpu07.4121.nvcudmp", cwd=tmp_path).stdout
    # The source line shows only where the kernel was compiled.
    lines = [line for line in report.splitlines() if " | " not in line]
    assert len(lines) > 8
    assert set(lines) <= set((ROOT / "docs/tutorial.md").read_text().splitlines())


def test_every_link_leads_to_a_file():
    for page in (ROOT / "README.md", *ROOT.glob("docs/*.md")):
        for target in re.findall(r"\]\(([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name}: {target}"


def test_every_hint_is_documented():
    sources = "".join(path.read_text() for path in (ROOT / "analyzer").glob("*/*.c"))
    ids = set(re.findall(r'(?:HINT\(|finding_add_hint\()[^";]*"([a-z0-9-]+)",', sources))
    assert len(ids) > 10
    assert ids <= set(re.findall(r"`([a-z0-9-]+)`", (ROOT / "docs/json.md").read_text()))

"""Runs the examples of the README and the manual, page by page, as a reader would.

``console`` and ``python`` blocks are run, and a block with a ``title`` is saved under that name.
``<!-- slow -->`` before a block leaves it, and the rest of its page, to ``make test-slow``.
``sh`` blocks start a cluster or install: see test_cluster_example.py and test_installing.py.
"""

import glob
import re
import runpy
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from verif import registry

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r'(<!-- slow -->\n+)?^```(\w+)(?: title="(.+)")?\n((?s:.*?))^```', re.MULTILINE)
NEEDS_DATA = re.compile(r"\barchives/|\bclimate[/\"\s]")


def examples():
    for page in PAGES:
        blocks = BLOCK.findall(page.read_text(encoding="utf-8"))
        blocks = [block for block in blocks if block[2] or block[1] in ("console", "python")]
        quick = next((i for i, block in enumerate(blocks) if block[0]), len(blocks))
        if quick:
            yield pytest.param(blocks[:quick], id=page.stem)
        if quick < len(blocks):
            yield pytest.param(blocks, id=f"{page.stem}-whole", marks=pytest.mark.slow)


@pytest.mark.parametrize("blocks", list(examples()))
def test_the_examples_run(blocks, request, cli, tmp_path, monkeypatch):
    links = [ROOT / "docs", ROOT / "plugins"]
    if any(NEEDS_DATA.search(text) for *_, text in blocks):
        data = request.getfixturevalue("reference_data")
        links += [data / "archives", data / "climate"]
    for target in links:
        (tmp_path / target.name).symlink_to(target)
    monkeypatch.chdir(tmp_path)
    request.addfinalizer(registry.forget)
    names = {"__name__": "__main__"}
    for _, language, title, text in blocks:
        if title:
            Path(title).write_text(text, encoding="utf-8")
        elif language == "python":
            exec(text, names)
        else:
            for line in re.findall(r"^\$ (.*)", text.replace("\\\n", ""), re.MULTILINE):
                run(line, cli)


def run(line, cli):
    program, *words = shlex.split(line)
    quoted = re.findall(r"'([^']*)'", line)
    arguments = [
        path
        for word in words
        for path in (word not in quoted and "*" in word and sorted(glob.glob(word))) or [word]  # noqa: PTH207
    ]
    if program == "verif":
        done = cli(*arguments)
        assert done.status == 0, f"{line}\n{done.err}"
    else:
        assert program == "python", line
        subprocess.run([sys.executable, *arguments], check=True)


def test_the_generated_pages_are_current():
    for path, text in runpy.run_path(str(ROOT / "docs" / "generate.py"))["pages"]().items():
        assert path.read_text(encoding="utf-8") == text, "Run: python docs/generate.py"

"""`--labels` reaches every output."""

import re

import matplotlib
import pytest

import pvboot
from pvboot.cli import command


def call(*arguments):
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        command.main(list(map(str, arguments)), standalone_mode=False)


def test_new_labels_reach_every_output(tmp_path, monkeypatch, capsys, words):
    monkeypatch.chdir(tmp_path)
    old = [f"OLD{number}" for number in range(10)]
    pvboot.Table(words.values, old, words.features).save("t.tsv")
    (tmp_path / "names").write_text("".join(f"{label}\tNEW{label[3]}\n" for label in old))
    (tmp_path / "meta").write_text("label\tby\n" + "".join(f"OLD{at}\t{'xy'[at > 3]}\n" for at in range(9)))
    run = "run", "t.tsv", "-o", "out", "--checkpoint", "saved", "--transfer", "--metadata", "meta", "--groups", "by"
    with pytest.warns(pvboot.PvbootWarning, match="no row for"):
        call(*run, "--nboot", 20)
        capsys.readouterr()
        call(*run, "--nboot", 40, "--labels", "names")  # the checkpoint is still this run's
        texts = {"summary": capsys.readouterr().out}
        call("plot", "out", "-o", "later.html", "--labels", "names", "--metadata", "meta", "--color-by", "by")
    call("plot", "out", "-o", "consensus.svg", "--labels", "names", "--kind", "consensus")
    call("plot", "out", "-o", "near.svg", "--labels", "names", "--around", "NEW3")
    written = ["edges.tsv", "affinity.tsv", "wandering.tsv", "tree.nwk", "consensus.nwk", "report.html"]
    for name in *(f"out/{name}" for name in written), "later.html", "consensus.svg", "near.svg":
        texts[name] = (tmp_path / name).read_text()
    assert {name: set(re.findall(r"(OLD|NEW)\d", text)) for name, text in texts.items()} == {
        name: {"NEW"} for name in texts
    }
    assert pvboot.load("out").labels == old


def test_labels_stay_distinct(result):
    first, second, third, fourth, *rest = result.labels
    named = result.with_labels({first: "Ann", second: "Ann", third: fourth})
    assert named.labels == [f"Ann ({first})", f"Ann ({second})", f"{fourth} ({third})", fourth, *rest]
    assert list(named.metadata.index) == named.labels


def test_a_short_object_is_named_anew(words):
    counts = words.dense.copy()
    counts[0, 3:] = 0
    counts[0, :3] = 2
    result = pvboot.bootstrap(pvboot.Table(counts, words.labels), nboot=20, seed=1)
    assert "Too short to place: scrap" in result.with_labels({words.labels[0]: "scrap"}).summary()

import gzip
from collections import Counter

import numpy as np
import pandas as pd
import pytest

import pvboot
from helpers import cli, reference
from pvboot import InputError, count_fasta, count_text


def tallies(table):
    return {label: Counter(row[row > 0].to_dict()) for label, row in table.to_frame().iterrows()}


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return write


def test_words(write):
    path = write("a.txt", "Þæt wæs gōd cyning! þæt, &thorn;&aelig;t ⁊ ÐA—go\u0304d; it’s 'it's' NA".encode("utf-16"))
    expected = {"þæt": 3, "wæs": 1, "gōd": 2, "cyning": 1, "⁊": 1, "ða": 1, "it's": 2, "na": 1}
    assert tallies(count_text(path)) == {"a": expected}
    assert tallies(count_text(path, fold_case=False))["a"]["Þæt"] == 1
    stopped = count_text(path, stop_words=write("stop", "ÞÆT, wæs\nna"))
    assert set(stopped.features) == set(expected) - {"þæt", "wæs", "na"}
    assert stopped.metadata.loc["a", ["start", "end"]].tolist() == [3, 11]


def test_ngrams(write):
    path = write("a.txt", "to be, to be")
    assert tallies(count_text(path, ngram=2))["a"] == {"to be": 2, "be to": 1}
    assert tallies(count_text(path, unit="character", ngram=4))["a"] == Counter(
        "to_be_to_be"[k : k + 4] for k in range(8)
    )


@pytest.mark.parametrize(
    ("options", "sizes"),
    [
        ({"chunk_words": 10}, [10, 14]),
        ({"chunk_words": 10, "last_proportion": 0.4}, [10, 10, 4]),
        ({"chunk_words": 10, "short_last": "keep"}, [10, 10, 4]),
        ({"chunk_words": 10, "short_last": "drop"}, [10, 10]),
        ({"chunk_words": 100}, [24]),
        ({"chunks": 5}, [4, 5, 5, 5, 5]),
    ],
)
def test_cutting(write, options, sizes):
    table = count_text(write("a.txt", "word " * 24), **options)
    assert table.totals.tolist() == sizes
    assert table.metadata["end"].tolist() == np.cumsum(sizes).tolist()


def test_from_a_folder_of_texts_to_a_tree(write, tmp_path):
    for name in "x/10.txt", "x/9.txt", "y/9.txt":
        write(name, f"the source and the start of {name} is the total")
    cli("count", "text", tmp_path, "-o", tmp_path / "t.tsv")
    table, expected = pvboot.read_table(tmp_path / "t.tsv"), count_text(tmp_path)
    assert table.labels == ["x/9", "x/10", "y/9"]
    pd.testing.assert_frame_equal(table.to_frame(), expected.to_frame())
    pd.testing.assert_frame_equal(table.metadata, expected.metadata)
    assert "--force" in cli("count", "text", tmp_path, "-o", tmp_path / "t.tsv", ok=False).stderr


@pytest.mark.parametrize(("k", "merge"), [(1, False), (3, True), (4, True)])
def test_kmers_against_a_naive_count(write, k, merge):
    rng = np.random.default_rng(k)
    records = ["".join(rng.choice(list("ACGTacgtNR"), size, p=[0.12] * 8 + [0.02] * 2)) for size in (250, 30, 137)]
    text = "".join(
        f">r{n} x>y\r\n" + "\r\n".join(r[at : at + 60] for at in range(0, len(r), 60)) + "\r\n"
        for n, r in enumerate(records)
    )
    table = count_fasta(
        write("g.fa.gz", gzip.compress(text.encode())), k=k, window=100, merge_strands=merge, short_last="keep"
    )
    expected = []
    for window in (record.upper()[at : at + 100] for record in records for at in range(0, len(record), 100)):
        kmers = [kmer for at in range(len(window) - k + 1) if set(kmer := window[at : at + k]) <= set("ACGT")]
        expected.append(
            Counter(min(m, m.translate(str.maketrans("ACGT", "TGCA"))[::-1]) if merge else m for m in kmers)
        )
    assert list(tallies(table).values()) == expected
    assert table.metadata.loc["g_6"].tolist() == ["g", "r2", 6, 101, 137]
    assert table.shape[1] == {1: 4, 3: 32, 4: 136}[k]


@pytest.mark.parametrize(
    ("content", "message"),
    [("ACGT", "not FASTA"), (">p\nACG\nMKEL", "line 3, column 3: 'E' is not a base"), (">s\nACGT", "shorter --window")],
)
def test_bad_fasta(write, content, message):
    with pytest.raises(InputError, match=message):
        count_fasta(write("g.fa", content))


def test_five_genomes_in_two_commands(tmp_path):
    cli("count", "fasta", *sorted(reference("genomes").iterdir()), "-o", tmp_path / "t.tsv")
    cli("run", tmp_path / "t.tsv", "-o", tmp_path / "out", "--nboot", 5)
    result = pvboot.load(tmp_path / "out")
    sources = result.metadata["source"].to_numpy()
    assert len(set(sources)) == 5
    cherries = result.linkage[result.linkage[:, 3] == 2, :2].astype(int)
    assert (sources[cherries[:, 0]] == sources[cherries[:, 1]]).mean() > 0.95

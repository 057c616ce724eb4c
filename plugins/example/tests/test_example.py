import numpy as np
import pandas as pd
import pytest
from pvboot_example.aitchison import aitchison
from pvboot_example.lineage import UNKNOWN, by_lineage

import pvboot
from pvboot import testing

LINEAGES = ["k__Bacteria; p__Firmicutes", "k__Archaea; p__", "k__Bacteria;p__Firmicutes", None]
METADATA = pd.DataFrame({"Consensus Lineage": LINEAGES}, list("abcd"))


def test_the_contracts():
    testing.check_distance("aitchison")
    testing.check_coloring("lineage", METADATA)


def test_aitchison_by_hand():
    # The centred log ratios are ±(1, −1).
    assert aitchison(np.array([[np.e**2, 1], [5, 5 * np.e**2]])) == pytest.approx([np.sqrt(8)])


def test_one_taxon_has_one_colour():
    painting = by_lineage(list("abcd"), METADATA)
    assert painting[0] == painting[2] != painting[1]
    assert painting[3] == UNKNOWN
    assert list(painting.legend) == ["Archaea", "Bacteria > Firmicutes"]


def test_a_whole_run(tmp_path):
    table = testing.sample_counts()
    phyla = pd.DataFrame({"phylum": ["x", "y", "z"] * 3}, table.labels)
    result = pvboot.bootstrap(table, distance="aitchison", metadata=phyla, nboot=100, seed=1)
    assert ["a", "d", "g"] in map(result.members, result.pick(nested=True))
    legend = result.plot(tmp_path / "tree.png", coloring="lineage").get_legend()
    assert [text.get_text() for text in legend.get_texts()] == ["x", "y", "z", "mixed clade"]

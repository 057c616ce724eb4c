"""What a table's numbers are taken to be, and how its labels, values and metadata stay together."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist

import pvboot
from helpers import FIXTURES, word_counts

QUICK = {"nboot": 5, "seed": 1, "n_jobs": 1, "support": False}


@pytest.mark.filterwarnings("ignore:.*undefined distance")
@pytest.mark.parametrize("blank", [False, True])
def test_ratings_are_not_divided_by_their_totals_unasked(blank):
    ratings = pvboot.read_table(FIXTURES / "field/ratings.tsv").to_frame()
    if blank:
        ratings.iloc[0, 0] = np.nan
    with pytest.raises(pvboot.InputError, match="--transform none"):
        pvboot.bootstrap(ratings, resample="row", **QUICK)
    assert pvboot.bootstrap(ratings, resample="row", distance="correlation", **QUICK).settings.transform == "none"


def test_whole_number_measurements():
    table = pvboot.read_table(FIXTURES / "field/whole_number_measurements.tsv", "columns")
    with pytest.raises(pvboot.InputError, match="--transform"):
        pvboot.bootstrap(table, resample="row", **QUICK)
    result = pvboot.bootstrap(pvboot.Table(table.values, table.labels, kind="measurements"), **QUICK)
    np.testing.assert_allclose(result.linkage[:, 2], [7.549834, 75.498344, 290.932742], rtol=1e-6)
    assert "transform none" in repr(result)


def test_counts_that_are_known_as_such_are_divided_under_row():
    counts = word_counts(6, 40, 300) * np.arange(1, 7)[:, None]
    result = pvboot.bootstrap(pvboot.Table(counts, kind="counts"), resample="row", **QUICK)
    expected = hierarchy.linkage(pdist(counts / counts.sum(axis=1, keepdims=True)), "average")
    np.testing.assert_allclose(result.linkage[:, 2], expected[:, 2])
    assert "relative frequencies" in repr(result)


def test_a_table_of_0_and_1_is_not_redrawn_as_tokens():
    present = np.random.default_rng(0).random((6, 40)) < 0.4
    settings = pvboot.bootstrap(present, **QUICK).settings
    assert (settings.resample, settings.transform) == ("row", "none")
    assert pvboot.permutation_test(present, nperm=19, by_clade=False).settings.null == "values"


def test_mfw_takes_the_first_features_of_a_ranked_table():
    values = np.random.default_rng(0).random((5, 6)) * np.arange(1, 7)
    result = pvboot.bootstrap(pvboot.Table(values, ranked=True), resample="row", mfw=3, **QUICK)
    np.testing.assert_allclose(result.linkage[:, 2], hierarchy.linkage(pdist(values[:, :3]), "average")[:, 2])


def test_metadata_is_joined_by_label_where_it_has_labels():
    frame = pd.DataFrame({"author": ["C", "A", "B"]}, ["c", "a", "b"])
    assert pvboot.Table(np.eye(3), "abc", metadata=frame).metadata["author"].tolist() == ["A", "B", "C"]
    by_position = pvboot.Table(np.eye(3), [1, 2, 3], metadata=frame.reset_index(drop=True))
    assert by_position.metadata["author"].tolist() == ["C", "A", "B"]
    with pytest.warns(pvboot.PvbootWarning, match="no row for 'b'"):
        assert pvboot.Table(np.eye(3), "abc", metadata=frame[:2]).metadata["author"].isna().tolist() == [0, 1, 0]


@pytest.mark.parametrize("kind", [np.array, sparse.csr_array])
def test_a_table_cannot_be_edited_from_outside(kind):
    given = kind(np.eye(3) + np.eye(3, k=1))
    table = pvboot.Table(given)
    given[0, 0] = 7
    frame = table.to_frame()
    frame.iloc[0, 0] = 7
    for cell in (0, 0), (2, 0):
        with pytest.raises(ValueError, match=r"read-only|WRITEABLE"):
            table.values[cell] = 7
    with pytest.raises(pvboot.InputError, match="make a new one"):
        table.values = given
    assert table.dense.max() == 1


def test_pandas_own_missing_value_is_missing():
    rows = [[1, pd.NA, 3], [2, 5, None], [4, 1, 1]]
    for given in rows, np.array(rows), pd.DataFrame(rows), pd.DataFrame(rows, dtype="Int64"):
        assert np.argwhere(np.isnan(pvboot.Table(given).values)).tolist() == [[0, 1], [1, 2]]
    table = pvboot.Table(word_counts(4, 20, 200), metadata=pd.DataFrame({"by": pd.array(["a", "b", pd.NA, "a"])}))
    assert pvboot.bootstrap(table, groups="by", **QUICK).settings.groups == ["a", "b", None, "a"]

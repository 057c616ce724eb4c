"""Which cells of a table can be non-zero."""

from functools import cached_property

import numpy as np
from scipy import sparse

from pvboot.base.arrays import Array
from pvboot.errors import InputError


class Pattern:
    """The cells that can be non-zero, object by object as in a CSR array.

    Object i has the cells from `starts[i]` up to `starts[i + 1]`. `objects` and `features` say where each cell lies.
    """

    def __init__(self, matrix: sparse.csr_array) -> None:
        # Kernels check no bounds, and walk two objects' features in step.
        if getattr(matrix, "format", None) != "csr" or not matrix.has_canonical_format:
            raise InputError("a pattern needs a CSR array with sorted indices and no duplicates; call sum_duplicates()")
        if matrix.nnz and not 0 <= matrix.indices.min() <= matrix.indices.max() < matrix.shape[1]:
            raise InputError(f"a pattern of {matrix.shape[1]} features has cells outside them")
        self.shape: tuple[int, int] = matrix.shape
        self.starts = matrix.indptr.astype(np.int64)
        self.features = matrix.indices.astype(np.uint32)

    def __len__(self) -> int:
        return len(self.features)

    @property
    def density(self) -> float:
        """The share of the table's cells that are in the pattern."""
        return len(self) / (self.shape[0] * self.shape[1])

    @cached_property
    def objects(self) -> Array:
        """Each cell's object."""
        return np.repeat(np.arange(self.shape[0], dtype=np.uint32), np.diff(self.starts))

    @cached_property
    def shared_features(self) -> tuple[Array, Array, Array, Array]:
        """The features that two or more objects have, commonest first, as in a CSC array.

        Gives the features, where each starts, and for each of its cells the object and the cell's number.
        """
        holders = np.bincount(self.features, minlength=self.shape[1])
        features = np.argsort(-holders, kind="stable")[: np.count_nonzero(holders > 1)]
        numbers = np.arange(len(self), dtype=np.uint32)
        columns = sparse.csr_array((numbers, self.features, self.starts), self.shape).tocsc()[:, features]
        return features, columns.indptr.astype(np.int64), columns.indices.astype(np.uint32), columns.data

    @cached_property
    def _flat(self) -> Array:
        return self.objects.astype(np.intp) * self.shape[1] + self.features

    def densify(self, cells: Array) -> Array:
        """Objects × features, from one value for each cell."""
        values = np.zeros(self.shape)
        values.reshape(-1)[self._flat] = cells
        return values

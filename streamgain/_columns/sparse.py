"""A SciPy sparse matrix as a frame. An entry that is not stored is zero."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from streamgain._columns.column import Array, ArrayColumn, Frame


class SparseFrame(Frame):
    """Its features are named 0, 1, ... and are read through `stored`, not `columns`."""

    def __init__(self, matrix: Any) -> None:
        if matrix.ndim != 2 or matrix.dtype.kind not in "biuf":
            raise ValueError(f"frame must be a matrix of real numbers, got {matrix!r}")
        self.matrix, self.categorical = matrix.tocsr(), frozenset()

    def __len__(self) -> int:
        return int(self.matrix.shape[0])

    def __getitem__(self, rows: slice | Array) -> "SparseFrame":
        return SparseFrame(self.matrix[rows])

    def names(self) -> range:
        return range(self.matrix.shape[1])

    def values_per_row(self) -> int:
        return 1 + int(self.matrix.nnz) // max(1, len(self))

    def to_list(self) -> list[dict[Any, Any]]:
        return [dict(enumerate(row)) for row in self.matrix.toarray().tolist()]

    def zero(self) -> Any:
        return self.matrix.dtype.type(0).item()

    def stored(self) -> Iterator[tuple[Array, ArrayColumn]]:
        """For each feature, the numbers of the rows that store a value, and those values."""
        matrix = self.matrix.tocsc()
        matrix.sum_duplicates()
        rows, ends = matrix.indices.astype(np.int64), matrix.indptr.tolist()
        for feature in self.names():
            part = slice(ends[feature], ends[feature + 1])
            yield rows[part], ArrayColumn(matrix.data[part])

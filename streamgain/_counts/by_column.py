"""Many features against one label, when a batch comes a column at a time."""

from functools import partial
from typing import Any

import cython

if not cython.compiled:
    from streamgain._counts.by_feature import FeatureCounts
    from streamgain._counts.counts import as_cell
    from streamgain._counts.feature import Feature

from streamgain._columns.column import Frame, as_list, first_present, missing_of
from streamgain._columns.distinct import labelled_rows
from streamgain._columns.read import FEW_ROWS
from streamgain._columns.sparse import SparseFrame
from streamgain._counts.counts import Piece, Steps
from streamgain._counts.order import select_followed

# Ctrl-C waits while one piece of a batch is counted, so a piece takes about a tenth of a second.
PIECE_VALUES = 1 << 22 if cython.compiled else 1 << 15


class FrameCounts(FeatureCounts):
    """`ceilings` has, for each feature, the size at which this batch has overflowed it."""

    def resolve_columns(self, x: Any, y: Any, weights: Any) -> list[Piece]:
        by_column = type(x) is SparseFrame or (type(x) is Frame and len(y) > FEW_ROWS)
        size = max(FEW_ROWS, PIECE_VALUES // (x.values_per_row() if by_column else 64))
        pieces = []
        ceilings: dict[Feature, int] = {}
        for start in range(0, len(y), size):
            rows = slice(start, start + size)
            xs, ys = (x, y) if size >= len(y) else (x[rows], y[rows])
            ws = None if weights is None else weights[rows]
            if by_column:
                pieces.append(self._resolve_piece(xs, ys, ws, ceilings))
            else:
                amounts = None if ws is None else ws.tolist()
                pieces.append(self.resolve_rows(as_list(xs), as_list(ys), amounts, None))
        return pieces

    def _resolve_piece(self, x: Frame, y: Any, weights: Any, ceilings: dict[Feature, int]) -> Piece:
        rows = labelled_rows(x, y, weights)
        labels: list[Any] = [self.label(key) for key in rows.labels]
        steps: Steps = [partial(self.count_labels, labels, rows.amounts)]
        order: Any = self.order
        if order is not None:
            steps.append(partial(order.add_column, rows.codes.data, labels, rows.followed.data))
        if labels and type(x) is SparseFrame:
            for name, (stored, column) in enumerate(rows.x.stored()):
                steps += self._resolve_sparse(name, stored, column, rows, labels, ceilings)
        elif labels:
            for name, column in rows.x.columns.items():
                steps += self._resolve_column(name, column, rows, labels, ceilings)
        return rows.skipped, steps

    def _resolve_column(
        self, name: Any, column: Any, rows: Any, labels: list[Any], ceilings: dict[Feature, int]
    ) -> Steps:
        steps: Steps = []
        missing = missing_of(column)
        if missing.any():
            steps.append(partial(self.count_blank, self._blank(name), rows.amount_where(missing)))
        if not missing.all():
            feature = self._standing(name) or self._feature_for(name, first_present(column), rows.x)
            size = feature.size()
            overflows = size > ceilings.setdefault(feature, size + self.max_categories)
            steps += feature.resolve_column(column, rows, labels, overflows)
            self.litter += feature.size() - size
        return steps

    def _resolve_sparse(
        self,
        name: int,
        stored: Any,
        column: Any,
        rows: Any,
        labels: list[Any],
        ceilings: dict[Feature, int],
    ) -> Steps:
        """The zeros are each label's rows less those that are `stored`."""
        zeros = [as_cell(amount).copy() for amount in rows.amounts]
        steps: Steps = []
        if len(stored):
            part = rows.only(stored)
            for code, amount in enumerate(part.amounts):
                as_cell(zeros[code]).add(amount, -1)
            if self.order is not None:
                steps.append(
                    partial(select_followed, rows.followed.data, stored.data, part.followed.data)
                )
            steps += self._resolve_column(name, column, part, labels, ceilings)
        zero = rows.x.zero()
        feature = self._feature_for(name, zero, None)
        feature.resolve(zero, labels[0])  # refuses a feature of dates
        cells = {code: cell for code, cell in enumerate(zeros) if as_cell(cell).rows}
        state = feature.constant_state(zero, cells)
        return [feature.resolve_state(state, dict(enumerate(labels))), *steps]

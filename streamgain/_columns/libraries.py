"""pandas, Polars and Arrow columns. Imported only when one turns up."""

import sys
from collections import Counter
from typing import Any

import narwhals as nw
import numpy as np

from streamgain._columns.column import Array, ArrayColumn, Column, with_nulls
from streamgain._temporal import EPOCH, ZONED_EPOCH


def read_series(name: str, source: Any, few_rows: int) -> Column | list[Any]:
    source = nw.to_native(source, pass_through=True)
    has_values = any(hasattr(type(source), way) for way in ("tolist", "to_list", "to_pylist"))
    if len(getattr(source, "shape", ())) > 1 or not has_values:
        raise TypeError(f"{name} must be one column in memory, got a {type(source).__name__}")
    if len(source) > few_rows and hasattr(getattr(source, "dtype", None), "pyarrow_dtype"):
        source = sys.modules["pyarrow"].array(source)
    if hasattr(type(source), "to_pylist"):
        column = None if len(source) <= few_rows else _plain_arrow(source)
        if column is None:
            return list(source.to_pylist())
        return ArrowColumn(nw.from_native(column, series_only=True))
    dtype = source.dtype
    if isinstance(dtype, np.dtype) and dtype.kind not in "mM":
        return ArrayColumn(np.asarray(source)).simplest(few_rows)
    if not hasattr(source, "factorize"):
        if len(source) <= few_rows or dtype.is_nested() or dtype.is_object():
            return list(source.to_list())
        return PolarsColumn(nw.from_native(source, series_only=True))
    if len(source) <= few_rows:
        return list(source.tolist())
    return PandasColumn(nw.from_native(sys.modules["pandas"].Series(source), series_only=True))


def _plain_arrow(source: Any) -> Any:
    """A chunked array of a type that Arrow can number and take rows from, or None."""
    import pyarrow as pa
    import pyarrow.compute

    column = source if isinstance(source, pa.ChunkedArray) else pa.chunked_array([source])
    if pa.types.is_run_end_encoded(column.type):
        if not (
            pa.types.is_primitive(column.type.value_type) or column.type.value_type == "string"
        ):
            return None
        column = pyarrow.compute.run_end_decode(column)
    encoded = pa.types.is_dictionary(column.type)
    kind = column.type.value_type if encoded else column.type
    text = kind in (pa.string(), pa.large_string(), pa.binary(), pa.large_binary())
    views = {"string_view": pa.large_string(), "binary_view": pa.large_binary()}
    plain = pa.types.is_primitive(kind) and kind not in (pa.float16(), pa.month_day_nano_interval())
    if not (text or plain or pa.types.is_decimal128(kind)):
        return column.cast(views[str(kind)]) if str(column.type) in views else None
    if encoded and text and not any(chunk.dictionary.null_count for chunk in column.chunks):
        return column.cast(pa.dictionary(pa.int32(), kind)).unify_dictionaries()
    return column.cast(kind)


def frame_columns(source: Any) -> dict[Any, Any]:
    """The columns of a data frame or an Arrow table, by name."""
    source = nw.to_native(source, pass_through=True)
    if len(getattr(source, "shape", ())) != 2:
        raise TypeError(f"frame must be a data frame in memory, got a {type(source).__name__}")
    names = list(source.column_names if hasattr(type(source), "to_pylist") else source.columns)
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise ValueError(f"frame has more than one column named {repeated[0]!r}")
    return {name: source[name] for name in names}


def is_categorical(source: Any) -> bool:
    source = nw.to_native(source, pass_through=True)
    dtype = source.type if hasattr(type(source), "to_pylist") else source.dtype
    return type(dtype).__name__ in ("CategoricalDtype", "DictionaryType", "Categorical", "Enum")


class SeriesColumn(Column):
    """What narwhals does alike for all three. Hashing text is left to each library."""

    def to_list(self) -> list[Any]:
        return list(self.values.to_list())

    def keys(self) -> Array:
        series = self.values
        if not self._is_numeric() and series.dtype != nw.Boolean:
            return self._codes()
        if not series.null_count():
            return ArrayColumn(series.to_numpy()).keys()
        filled = series.fill_null(False if series.dtype == nw.Boolean else 0)
        return with_nulls(ArrayColumn(filled.to_numpy()).keys(), series.is_null().to_numpy())

    def _is_numeric(self) -> bool:
        dtype = self.values.dtype
        return bool(dtype.is_float() or dtype.is_integer()) and dtype not in (nw.Int128, nw.UInt128)

    def _codes(self) -> Array:
        raise NotImplementedError

    def numbers(self) -> Array | None:
        if not self._is_numeric():
            return None
        return np.asarray(self.values.to_numpy(), dtype=np.float64)

    def missing(self) -> Array:
        if self.values.dtype.is_float():
            return np.asarray(np.isnan(np.asarray(self.numbers())))
        return np.asarray(self.values.is_null().to_numpy(), dtype=bool)

    def micros(self) -> Array | None:
        series = self.values
        if series.dtype not in (nw.Date, nw.Datetime, nw.Duration):
            return None
        if getattr(series.dtype, "time_zone", None):
            series = series.dt.convert_time_zone("UTC").dt.replace_time_zone(None)
        return ArrayColumn(series.to_numpy()).micros()

    def instants(self) -> Array | None:
        if self.values.dtype != nw.Datetime or self.values.null_count():
            return None
        return np.asarray(self.values.dt.timestamp("us").to_numpy(), np.int64)

    def datetimes(self) -> list[Any]:
        micros = self.instants()
        if micros is None:
            return self.to_list()
        epoch = ZONED_EPOCH if self.values.dtype.time_zone else EPOCH
        return [epoch + span for span in micros.astype("m8[us]").tolist()]


class PandasColumn(SeriesColumn):
    def _codes(self) -> Array:
        native = self.values.to_native()
        return np.asarray(native.cat.codes if is_categorical(native) else native.factorize()[0])


class GroupedColumn(SeriesColumn):
    """A column whose library groups text faster than it numbers it."""

    def group_natively(self, other: Column | None) -> Any:
        columns = [self] if other is None else [self, other]
        dtypes = [column.values.dtype for column in columns if type(column) is type(self)]
        plain = [dtype == nw.String or dtype.is_integer() for dtype in dtypes]
        if nw.String not in dtypes or plain != [True] * len(columns):
            return None
        frame = self.values.alias("a").to_frame()
        if other is not None:
            frame = frame.with_columns(b=other.values)
        groups = frame.group_by(*frame.columns).agg(nw.len())
        others = None if other is None else groups["b"].to_list()
        return groups["a"].to_list(), others, groups["len"].to_list()


class PolarsColumn(GroupedColumn):
    def _codes(self) -> Array:
        polars = sys.modules["polars"]
        native = self.values.to_native()
        if native.dtype == polars.String:
            native = native.cast(polars.Enum(native.unique().drop_nulls()))
        if native.dtype == polars.Null:
            return np.zeros(len(native), np.int8)
        codes = native.to_physical() if is_categorical(native) else native.rank("dense")
        return np.asarray(codes.cast(polars.Int64).fill_null(-1) if codes.has_nulls() else codes)


class ArrowColumn(GroupedColumn):
    def to_list(self) -> list[Any]:
        return list(self.values.to_native().to_pylist())

    def _codes(self) -> Array:
        encoded = self.values.to_native().dictionary_encode().unify_dictionaries()
        indices = [chunk.indices for chunk in encoded.chunks]
        codes = [part.cast("int64").fill_null(-1) if part.null_count else part for part in indices]
        return np.concatenate([part.to_numpy() for part in codes])

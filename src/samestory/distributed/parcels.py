"""Ray Data as keyed Python objects, so that each step is a plain function."""

import pickle
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Generic, TypeVar

import pyarrow as pa
import ray.data

Value = TypeVar("Value")
Result = TypeVar("Result")

_SCHEMA = pa.schema([("key", pa.int64()), ("value", pa.large_binary())])
_BYTES_IN_A_TABLE = 4 << 20


class Parcels(Generic[Value]):
    """A lazy dataset of (key, value). A value holds many articles, so Ray handles few rows.

    All steps run as Ray tasks, and Ray runs a task again if its worker dies.
    """

    def __init__(self, dataset: Any) -> None:
        self._dataset = dataset

    @staticmethod
    def numbered(values: Iterable[Result]) -> "Parcels[Result]":
        tables = [table for parcel in enumerate(values) for table in _packed([parcel])]
        return Parcels(ray.data.from_arrow(tables))

    def map(self, step: Callable[[int, Value], Iterable[tuple[int, Result]]]) -> "Parcels[Result]":
        def run(table: pa.Table) -> Iterator[pa.Table]:
            yield from _packed(made for parcel in _unpacked(table) for made in step(*parcel))

        return Parcels(self._dataset.map_batches(run, batch_size=None, batch_format="pyarrow"))

    def gather(
        self, keys: int, step: Callable[[int, list[Value]], Iterable[tuple[int, Result]]]
    ) -> "Parcels[Result]":
        """Bring the values of each of about that many keys to one task, in no set order."""

        def run(table: pa.Table) -> Iterator[pa.Table]:
            gathered = by_key(_unpacked(table))
            yield from _packed(made for key, values in gathered for made in step(key, values))

        groups = self._dataset.groupby("key", num_partitions=max(keys, 1))
        return Parcels(groups.map_groups(run, batch_format="pyarrow"))

    def beside(self, other: "Parcels[Result]") -> "Parcels[Value | Result]":
        return Parcels(self._dataset.union(other._dataset))

    def kept(self) -> "Parcels[Value]":
        """Run the steps so far, and keep the result in the cluster's memory and on its disks."""
        return Parcels(self._dataset.materialize())

    def in_order(self) -> "Parcels[Value]":
        return Parcels(self._dataset.materialize().sort("key"))

    def __iter__(self) -> Iterator[tuple[int, Value]]:
        """Stream the parcels through this process."""
        for table in self._dataset.iter_batches(batch_size=None, batch_format="pyarrow"):
            yield from _unpacked(table)


class Shared(Generic[Value]):
    """A large value that steps read. Each node keeps one copy of its arrays."""

    def __init__(self, value: Value) -> None:
        self._reference = ray.put(value)

    def get(self) -> Value:
        value: Value = ray.get(self._reference)
        return value


def by_key(parcels: Iterable[tuple[int, Value]]) -> Iterable[tuple[int, list[Value]]]:
    lists: dict[int, list[Value]] = defaultdict(list)
    for key, value in parcels:
        lists[key].append(value)
    return lists.items()


def _packed(parcels: Iterable[tuple[int, Any]]) -> Iterator[pa.Table]:
    keys: list[int] = []
    values: list[Any] = []
    size = 0
    for key, value in parcels:
        if size > _BYTES_IN_A_TABLE:
            yield pa.table([keys, values], schema=_SCHEMA)
            keys, values, size = [], [], 0
        keys.append(key)
        values.append(pickle.dumps(value, pickle.HIGHEST_PROTOCOL))
        size += len(values[-1])
    # Ray Data cannot shuffle a dataset without rows, so a null stands for nothing.
    yield pa.table([keys or [0], values or [None]], schema=_SCHEMA)


def _unpacked(table: pa.Table) -> Iterator[tuple[int, Any]]:
    for key, value in zip(table["key"].to_pylist(), table["value"], strict=True):
        if value.is_valid:
            yield key, pickle.loads(value.as_buffer())

"""Records to HDF5: arrays become datasets, scalars attributes, and nested records groups."""

from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from facesub.errors import DataError
from facesub.records import Field, present
from facesub.storage.atomic import replacing
from facesub.storage.provenance import Provenance

FORMAT_VERSION = 1
CHUNK_BYTES = 1 << 18


def save(path: Path, record: Any, provenance: Provenance) -> None:
    save_batches(path, [record], provenance)


def save_batches(path: Path, batches: Iterable[Any], provenance: Provenance) -> None:
    """Write the batches' rows as one record, holding one batch in memory at a time."""
    save_together({path: batches}, provenance)


def save_together(files: Mapping[Path, Iterable[Any]], provenance: Provenance) -> None:
    """Write several files, and replace the old ones only when all are whole."""
    with ExitStack() as drafts:
        for path, batches in files.items():
            with h5py.File(drafts.enter_context(replacing(path)), "w-") as file:
                for batch in batches:
                    if "kind" in file.attrs:
                        _append(file, batch)
                    else:
                        file.attrs.update(kind=batch.KIND, format_version=FORMAT_VERSION)
                        _create(file.create_group("provenance"), provenance)
                        _create(file, batch)
                if "kind" not in file.attrs:
                    raise DataError(f"{path}: there is nothing to write")


def _create(group: h5py.Group, record: Any) -> None:
    for field, value in present(record):
        if field.is_record:
            _create(group.create_group(field.name), value)
        elif field.axes is None:
            group.attrs[field.name] = field.type(value)
        else:
            data = np.asarray(value, field.type)
            group.create_dataset(field.name, data=data, track_times=False, **_layout(field, data))


def _layout(field: Field, data: np.ndarray) -> dict[str, Any]:
    layout: dict[str, Any] = {"dtype": h5py.string_dtype() if data.dtype == object else data.dtype}
    row = data.shape[1:]
    if field.has_rows and all(row):
        rows = CHUNK_BYTES // (data.itemsize * int(np.prod(row)))
        # A short first batch is usually the only one, and a chunk takes its full size on disk.
        layout.update(maxshape=(None, *row), chunks=(max(1, min(rows, len(data))), *row))
    return layout


def _append(group: h5py.Group, record: Any) -> None:
    for field, value in present(record):
        if field.is_record:
            _append(group[field.name], value)
        elif field.has_rows and len(value):
            stored = group[field.name]
            stored.resize(len(stored) + len(value), axis=0)
            stored[-len(value) :] = np.asarray(value, field.type)

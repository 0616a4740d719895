"""facesub's HDF5 files. No other package touches h5py."""

from facesub.storage.atomic import new_folder, replacing
from facesub.storage.provenance import Provenance
from facesub.storage.reading import (
    count_rows,
    is_hdf5,
    kind_of,
    load,
    load_batches,
    load_group,
    outline,
    provenance_of,
)
from facesub.storage.writing import save, save_batches, save_together

__all__ = [
    "Provenance",
    "count_rows",
    "is_hdf5",
    "kind_of",
    "load",
    "load_batches",
    "load_group",
    "new_folder",
    "outline",
    "provenance_of",
    "replacing",
    "save",
    "save_batches",
    "save_together",
]

"""One way to spread work: in this process, over local workers, or over a Dask cluster."""

from facesub.parallel.workers import SERIAL, Workers

__all__ = ["SERIAL", "Workers"]

"""What caremi adds to its own Label Studio. Like the launcher, this runs in that environment, without caremi.

There it is the top-level package `additions`, so its imports are relative.
"""

from . import task_lists
from .middleware import all_or_nothing, self_contained
from .routes import door

__all__ = ["all_or_nothing", "door", "self_contained", "task_lists"]

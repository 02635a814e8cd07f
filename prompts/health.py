"""What the calls to one address know of each other."""

from dataclasses import dataclass


class Stopped(Exception):
    """The run is ending for another call's reason."""


@dataclass
class Health:
    """Shared by all calls to one address."""

    resume_at: float = 0
    answered_at: float = 0

"""Who is using a home, so that nothing replaces its files under a running process."""

from collections.abc import Iterator
from contextlib import contextmanager

from tendsto.errors import InputError, UnavailableError
from tendsto.records.locks import file_lock
from tendsto_engine.settings import Settings

IN_USE = "another process is using {}; stop the server and any pipeline or command first"
_LOCK = "home.lock"
_PATIENCE_SECONDS = 60


@contextmanager
def using(settings: Settings) -> Iterator[None]:
    """Any number of processes may."""
    with file_lock(settings.private_home() / _LOCK, _PATIENCE_SECONDS, shared=True) as had:
        if not had:
            raise UnavailableError(f"{settings.home} is being restored or converted")
        yield


@contextmanager
def alone_in(settings: Settings) -> Iterator[None]:
    """Refused while anyone is `using` the home. Whoever comes meanwhile waits."""
    with file_lock(settings.private_home() / _LOCK, 0) as had:
        if not had:
            raise InputError(IN_USE.format(settings.home))
        yield

"""Who is alive. The system drops a dead process's file locks, so nobody has to guess."""

import os
from contextlib import suppress
from pathlib import Path

from course_lib.store.journal import Store


class Presence:
    """A sign of life: a lock on a file beside the database. With no name, it is an engine's."""

    def __init__(self, store: Store, name: str = "") -> None:
        self.store, self.name = store, name or os.urandom(8).hex()
        self._file = f"{store.db.file}-engines/{self.name}"
        if store.db.file and name:
            self._acquire()
        elif store.db.file:
            with store.db.transaction():  # or a file might be swept up just before it is locked
                for file in Path(self._file).parent.glob("[0-9a-f]*"):
                    is_alive(store, file.name)
                self._acquire()
        store.present[self.name] = self

    def _acquire(self) -> None:
        from filelock import FileLock  # a ledger alone does not pay for this import

        self._lock = FileLock(self._file, thread_local=False)
        self._lock.acquire(blocking=False)

    def close(self) -> None:
        self.store.present.pop(self.name, None)
        if self.store.db.file:
            self._lock.release()
            with suppress(OSError):  # on Windows, whoever is testing the lock will sweep it up
                Path(self._file).unlink()


def is_alive(store: Store, name: str) -> bool:
    """Whether someone holds that name. If not, sweep up its file. Call it inside a transaction."""
    if name in store.present or not store.db.file:
        return name in store.present
    try:
        Presence(store, name).close()
    except TimeoutError:
        return True
    return False

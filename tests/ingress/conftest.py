import pytest

from course_lib.ingress import FrontDoor
from course_lib.store import Store
from tests.ingress.sending import NOW, SECRET


@pytest.fixture
def door():
    """A front door in memory, whose clock stands still."""
    with Store(":memory:", clock=lambda: NOW) as store:
        yield FrontDoor(store, SECRET, "order", 3, rate=10**6)

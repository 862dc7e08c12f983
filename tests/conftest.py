import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def root():
    """The top of the checkout."""
    return Path(__file__).parents[1]


@pytest.fixture(scope="session")
def samples():
    """The folder of public sample files, which are not part of the project."""
    folder = os.environ.get("COURSE_SAMPLES")
    if not folder:
        pytest.skip("set COURSE_SAMPLES to the folder of public samples")
    return Path(folder)

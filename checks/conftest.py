import pytest
from harness import SHARED


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("../shared is absent, so the checks on its public files do not run")
    return SHARED

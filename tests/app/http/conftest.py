import pytest

from tests.support import serving


@pytest.fixture(scope="session")
def guarded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("guarded")
    with serving(folder, api_keys="first, second", cors_origins="https://site.example") as server:
        yield server

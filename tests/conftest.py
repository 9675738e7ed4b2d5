import os

import pytest

from tercet.machine import cache

pytest.register_assert_rewrite("tests.harness")


def pytest_configure(config):
    """Keep the native loop that the tests build, in every process, out of the user's cache."""
    os.environ.setdefault(cache.VARIABLE, str(config.cache.mkdir("native-loop")))


@pytest.fixture(params=["python", "native"])
def backend(request):
    return request.param

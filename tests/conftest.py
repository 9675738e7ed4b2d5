import pytest

pytest.register_assert_rewrite("tests.harness")


@pytest.fixture(params=["python", "native"])
def backend(request):
    return request.param

import pytest

from tests.embed.sketch import LANGUAGES, Bench


def _bench(lang, backend):
    bench = Bench(lang, backend)
    yield bench
    bench.close()


@pytest.fixture(params=LANGUAGES)
def lang(request):
    return request.param


@pytest.fixture
def both(lang, backend):
    """Every language, on both back ends."""
    yield from _bench(lang, backend)


@pytest.fixture
def each(lang):
    """Every language, where the back end cannot matter."""
    yield from _bench(lang, "python")


@pytest.fixture
def sc(backend):
    """scScript on both back ends, where the language cannot matter."""
    yield from _bench("scscript", backend)


@pytest.fixture
def one():
    yield from _bench("scscript", "python")

import pytest


@pytest.fixture(scope="session")
def clang():
    """The clang that the quick matrix falls back on."""
    from warpcheck.toolchains.compiler import find_compiler

    return find_compiler("clang@21", fetch=True).path

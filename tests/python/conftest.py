import pytest


@pytest.fixture(scope="session")
def clang():
    """The clang that the quick matrix falls back on."""
    from warpcheck.toolchains.compiler import find_compiler

    return find_compiler("clang@21", fetch=True).path


@pytest.fixture(scope="session")
def ptx(tmp_path_factory):
    """Right code for replay.CASE."""
    from replay import record

    return record(tmp_path_factory.mktemp("recorded"))


@pytest.fixture
def own_cache(tmp_path, clang):
    """Empty, but for the toolchains."""
    from warpcheck.paths import cache_folder

    folder = tmp_path / "cache"
    folder.mkdir()
    (folder / "toolchains").symlink_to(cache_folder() / "toolchains")
    return {"WARPCHECK_CACHE": str(folder)}

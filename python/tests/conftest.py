import pytest


@pytest.fixture(autouse=True)
def in_own_folder(pytester, monkeypatch):
    for name in ("GITHUB_ACTIONS", "GITHUB_STEP_SUMMARY", "VIRTUAL_ENV", "PYTEST_XDIST_WORKER"):
        monkeypatch.delenv(name, raising=False)
    # The frameworks bring plugins of their own, which would be most of each start of pytest.
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    monkeypatch.setenv("PYTEST_ADDOPTS", "-p proofmark -p xdist")

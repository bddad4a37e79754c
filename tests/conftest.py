import gc
import os
import shutil

import hypothesis
import numpy as np
import optuna
import pytest

optuna.logging.set_verbosity(optuna.logging.ERROR)
hypothesis.settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=25, database=None
)
hypothesis.settings.load_profile("seeded")


def pytest_collection_finish():
    """Or the garbage collector would go through all the imported libraries again and again."""
    gc.freeze()
    gc.set_threshold(20_000)


def _reseed(module, name):
    """A module's `rng` starts anew for each test and fixture, so that their order is no matter."""
    if hasattr(module, "rng"):
        module.rng.bit_generator.state = np.random.PCG64(list(name.encode())).state


@pytest.hookimpl(tryfirst=True)
def pytest_fixture_setup(fixturedef, request):
    if request.scope in ("module", "function"):
        _reseed(request.module, fixturedef.argname)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_call(item):
    _reseed(item.module, item.originalname)


def _program(name):
    """A missing program skips its tests, except in CI, which installs them all."""
    path = shutil.which(name)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
    return path


@pytest.fixture
def gcc():
    return _program("gcc")


@pytest.fixture
def arm_gcc():
    return _program("arm-none-eabi-gcc")


@pytest.fixture
def page():
    from playwright.sync_api import sync_playwright

    path = _program("chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path)
        yield browser.new_page(viewport={"width": 1200, "height": 900})
        browser.close()

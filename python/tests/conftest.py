import importlib.util

import pytest
from places import ROOT


@pytest.fixture(scope="session")
def compiled(tmp_path_factory):
    """Triton's kernel that spills, compiled for sm_90 and for gfx942, and the cache of the two."""
    cache = tmp_path_factory.mktemp("cache")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TRITON_CACHE_DIR", str(cache))
        import triton

        kernels, original = [], triton.compile
        patch.setattr(triton, "compile", lambda *a, **k: kernels.append(original(*a, **k)))
        patch.setattr("sys.argv", [])
        spec = importlib.util.spec_from_file_location("k", ROOT / "xtask/kernels/triton_spills.py")
        module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        module.main()
    return *kernels, cache

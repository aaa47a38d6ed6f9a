import os
from pathlib import Path

from huggingface_hub import constants
from support import ROOT, run_python
from transformers.dynamic_module_utils import HF_MODULES_CACHE


def test_the_libraries_cache_in_the_folder_made_for_the_tests():
    for cache in (constants.HF_HUB_CACHE, HF_MODULES_CACHE):
        assert Path(cache).is_relative_to(os.environ["HF_HOME"])


def test_the_users_hub_settings_do_not_apply(tmp_path):
    code = """
import isolation
from huggingface_hub import constants, get_token
print(get_token(), constants.HF_HUB_OFFLINE, constants.HF_HUB_ETAG_TIMEOUT == constants.DEFAULT_ETAG_TIMEOUT)
"""
    settings = {"HF_TOKEN": "hf_mine", "TRANSFORMERS_OFFLINE": "1", "HF_HUB_ETAG_TIMEOUT": "1500000000"}
    out = run_python(code, cwd=tmp_path, env=settings | {"PYTHONPATH": str(ROOT / "tests")})
    assert out.split() == ["None", "False", "True"]

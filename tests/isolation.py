"""Keeps the user's Hugging Face token, caches and settings out of the tests and the processes that they start.

The libraries read these on import, so `pyproject.toml` loads this before `conftest.py`.
"""

import atexit
import os
import shutil
import tempfile

for name in [name for name in os.environ if name.startswith(("HF_", "HUGGING", "TRANSFORMERS_"))]:
    del os.environ[name]
os.environ["HF_HOME"] = tempfile.mkdtemp()
atexit.register(shutil.rmtree, os.environ["HF_HOME"])

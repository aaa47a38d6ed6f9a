"""Copy a finished run into model_cards/ as a ready model: with its card, and without the code."""

import argparse
import json
import re
import shutil
from pathlib import Path

from lattice_re.inference.loading import MODEL_FILES
from lattice_re.ready_models import READY_MODELS, ready_model_path
from lattice_re.training.run_folder import CARD_FILE, METRICS_FILE

FILES = (*MODEL_FILES, METRICS_FILE, CARD_FILE)
MAX_BYTES = 10_000_000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path)
    parser.add_argument("name", choices=READY_MODELS)
    args = parser.parse_args()
    files = [file for file in args.run.iterdir() if file.name in FILES]
    if (size := sum(file.stat().st_size for file in files)) > MAX_BYTES:
        parser.error(f"{args.run} has {size:,} bytes; a ready model has at most {MAX_BYTES:,}")
    folder = Path(ready_model_path(args.name))
    folder.mkdir(exist_ok=True)
    for file in files:
        shutil.copyfile(file, folder / file.name)
    # With these keys, Transformers would look for code in the folder.
    for path in (folder / "config.json", folder / "tokenizer_config.json"):
        config = json.loads(path.read_bytes())
        kept = {key: value for key, value in config.items() if key not in ("auto_map", "custom_pipelines")}
        path.write_text(json.dumps(kept, ensure_ascii=False, indent=2) + "\n", encoding="utf-8")
    card = (folder / "README.md").read_text(encoding="utf-8")
    use = f'It ships with lattice-re.\n\n```python\nimport lattice_re\n\npipe = lattice_re.load_pipeline("{args.name}")'
    card = re.sub(r"It needs only .*?trust_remote_code=True\)", use, card, count=1, flags=re.DOTALL)
    (folder / "README.md").write_text(card, encoding="utf-8")


if __name__ == "__main__":
    main()

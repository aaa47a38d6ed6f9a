"""Copy a finished run into model_cards/ as a ready model: with its card, and without the code."""

import argparse
import json
import re
import shutil
from pathlib import Path

from lattice_re.ready_models import READY_MODELS, ready_model_path

FILES = ("model.safetensors", "config.json", "tokenizer_config.json", "lattice_vocab.json", "metrics.json", "README.md")
MAX_BYTES = 10_000_000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path)
    parser.add_argument("name", choices=READY_MODELS)
    args = parser.parse_args()
    if (size := sum((args.run / name).stat().st_size for name in FILES)) > MAX_BYTES:
        parser.error(f"{args.run} has {size:,} bytes; a ready model has at most {MAX_BYTES:,}")
    folder = Path(ready_model_path(args.name))
    folder.mkdir(exist_ok=True)
    for name in FILES:
        shutil.copyfile(args.run / name, folder / name)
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

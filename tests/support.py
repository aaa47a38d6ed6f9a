"""Small data and models that the tests share."""

import json
import os
import subprocess
import sys
from pathlib import Path

import torch
from transformers import AutoConfig, AutoModel, BertTokenizer

import lattice_re
from lattice_re.data.named import named_files
from lattice_re.modeling.tag_scheme import tags_for
from lattice_re.training.backbones import install, keep_layers, load_pretrained

ROOT = Path(__file__).resolve().parents[1]
SAMPLE = named_files("sample")
LABELS = ["NA", "收购", "持股"]
WORDS = ["青禾", "科技", "青禾科技", "收购", "远川", "物流", "宣布", "股份", "持有", "能源", "集团", "的", "亿元"]
PAIRS = [
    {"text": "青禾科技宣布拟收购远川物流，作价12.5亿元。", "head": "青禾科技", "tail": "远川物流"},
    {"text": "青禾科技宣布拟收购远川物流，作价12.5亿元。", "head": "远川物流", "tail": "青禾科技"},
    {"text": "松岭能源集团持有松岭能源35%的股份。", "head": "松岭能源集团", "tail": "松岭能源"},
    {"text": "𠮷田入股北辰", "head": "北辰", "tail": "𠮷田"},
]
TINY = {
    "hidden_size": 16,
    "char_embedding_size": 8,
    "word_embedding_size": 4,
    "distance_embedding_size": 4,
    "num_attention_heads": 2,
}
TINY_FLAG = ",".join(f"{name}={value}" for name, value in TINY.items())
KINDS = ["lan", "aglstm", "tagger"]


def random_model(kind, tokenizer, seed=0, **config):
    """Every parameter is random, zero-initialised ones too, so that leaving any out changes the result."""
    torch.manual_seed(seed)
    if kind == "tagger":
        config = {"distance_embedding_size": 0} | config
        model = lattice_re.create_model(
            "lan", tokenizer, tags_for(["ORG", "PER"]), "entity-recognition", **TINY | config
        )
    else:
        model = lattice_re.create_model(kind, tokenizer, LABELS, **{"no_relation_label": "NA"} | TINY | config)
    with torch.no_grad():
        for parameter in model.parameters():
            parameter.add_(torch.randn_like(parameter) * 0.3)
        if kind == "tagger":
            model.emissions.bias[0] -= 5  # or it may find no entity at all
    return model.eval()


def encode(tokenizer, pairs=PAIRS, with_entities=True):
    spans = [tokenizer.find_pair(pair["text"], pair["head"], pair["tail"]) for pair in pairs]
    texts = [pair["text"] for pair in pairs]
    return tokenizer(texts, entity_spans=spans if with_entities else None, return_tensors="pt")


def write_jsonl(path, rows):
    path.write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows), encoding="utf-8")
    return path


def read_jsonl(text):
    return [json.loads(line) for line in text.splitlines()]


def run_python(code, *args, cwd, env=None, bare=False):
    """Run `code` in a fresh process. `bare` hides this package and all that Transformers does not itself need."""
    if bare:
        hidden = ["lattice_re", "jieba", "opencc", "datasets", "evaluate", "accelerate", "sklearn", "scipy", "networkx"]
        code = f"import sys\nsys.modules.update(dict.fromkeys({hidden!r}))\n{code}"
    environment = os.environ | {"HF_HOME": str(Path(cwd, ".hf"))} | (env or {})
    command = [sys.executable, "-c", code, *map(str, args)]
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    assert done.returncode == 0, done.stderr[-4000:]
    return done.stdout


def save_encoder(folder, family="bert", spread=0.3):
    """A tiny random encoder, as the Hub would give it. Its pieces join some Latin letters and split others."""
    characters = sorted({char for file in SAMPLE.values() for char in file.read_text(encoding="utf-8")} - set(" \n"))
    pieces = [
        "[CLS]",
        "[PAD]",
        "[SEP]",
        "[UNK]",
        "[MASK]",
        "tcl",
        "##ab",
        "##c",
        *dict.fromkeys([*"[]{}", *characters, *"青禾科技宣布收购远川物流"]),
    ]
    tokenizer = BertTokenizer({piece: index for index, piece in enumerate(pieces)})
    sizes = {"hidden_size": 16, "num_hidden_layers": 3, "num_attention_heads": 2, "intermediate_size": 32}
    config = AutoConfig.for_model(family, vocab_size=len(pieces), pad_token_id=1, initializer_range=spread, **sizes)
    torch.manual_seed(0)
    AutoModel.from_config(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


def backbone_model(kind, encoder, word_list, layers=None, **config):
    pretrained = load_pretrained(str(encoder))
    if layers:
        keep_layers(pretrained, layers)
    texts = [pair["text"] for pair in PAIRS]
    tokenizer = lattice_re.build_tokenizer(texts, word_list, word_pieces=pretrained.word_pieces)
    model = random_model(kind, tokenizer, encoder_config=pretrained.config, **config)
    install(pretrained, model)
    return model

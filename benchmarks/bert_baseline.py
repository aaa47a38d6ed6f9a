"""Fine-tune BERT-base with entity markers, on the package's own splits, mentions and metric. This is the bar."""

import argparse
import json
import sys
import time
from typing import Any

import torch
from torch import Tensor, nn
from transformers import AutoModel, AutoTokenizer, get_linear_schedule_with_warmup, set_seed

import lattice_re
from lattice_re.data.named import named_files
from lattice_re.tokenization.entity_window import token_span
from lattice_re.tokenization.text_folding import fold
from lattice_re.training.relation_batches import Pair, pair_of, undirected
from lattice_re.training.relation_scoring import RelationScorer, with_new_names
from lattice_re.training.sampling import GroupedSampler
from lattice_re.training.vocabulary import folding_table

BERT = "google-bert/bert-base-chinese"
MARKERS = ("[unused1]", "[unused2]", "[unused3]", "[unused4]")


def marked(pair: Pair) -> str:
    """The folded text, with one pair of markers around the head and another around the tail."""
    folded = fold(pair.text, folding_table())
    text, edges = folded.tokens, [*token_span(folded, pair.head), *token_span(folded, pair.tail)]
    # From the right, so that offsets hold. At one offset, an entity closes before the next one opens.
    for index in sorted(range(4), key=lambda index: (edges[index], index % 2 == 0), reverse=True):
        text = text[: edges[index]] + MARKERS[index] + text[edges[index] :]
    return text


class MarkedBert(nn.Module):
    """Classifies from `[CLS]` and the two opening markers."""

    def __init__(self, labels: int, share_directions: bool) -> None:
        super().__init__()
        self.share_directions = share_directions
        self.tokenizer = AutoTokenizer.from_pretrained(BERT, extra_special_tokens=list(MARKERS))
        # On a CPU, the fused attention's backward pass is the slower one.
        self.bert = AutoModel.from_pretrained(BERT, add_pooling_layer=False, attn_implementation="eager")
        self.dropout = nn.Dropout(0.1)
        self.classifier = nn.Linear(3 * self.bert.config.hidden_size, 2 * labels)
        self.read_at = self.tokenizer.convert_tokens_to_ids(["[CLS]", MARKERS[0], MARKERS[2]])

    def key(self, pair: Pair) -> Pair:
        return undirected(pair) if self.share_directions else pair

    def encode(self, pairs: list[Pair]) -> dict[str, Tensor]:
        batch = self.tokenizer([marked(pair) for pair in pairs], padding=True, truncation=True, return_tensors="pt")
        return {name: batch[name].to(self.bert.device) for name in ("input_ids", "attention_mask")}

    def both_ways(self, input_ids: Tensor, attention_mask: Tensor) -> Tensor:
        """`[passes, 2, labels]`."""
        states = self.bert(input_ids, attention_mask).last_hidden_state
        positions = (input_ids[:, None] == input_ids.new_tensor(self.read_at)[:, None]).int().argmax(-1)
        features = states.gather(1, positions[..., None].expand(-1, -1, states.shape[-1])).flatten(1)
        return self.classifier(self.dropout(features)).unflatten(1, (2, -1))

    def forward(self, pairs: list[Pair]) -> Tensor:
        keys = [self.key(pair) for pair in pairs]
        passes = {key: index for index, key in enumerate(dict.fromkeys(keys))}
        flipped = [int(key != pair) for key, pair in zip(keys, pairs, strict=True)]
        return self.both_ways(**self.encode(list(passes)))[[passes[key] for key in keys], flipped].float()


def train_step(model: MarkedBert, optimizer: Any, pairs: list[Pair], gold: Tensor, bf16: bool = True) -> None:
    with torch.autocast(model.bert.device.type, torch.bfloat16, enabled=bf16):
        logits = model(pairs)
    nn.functional.cross_entropy(logits, gold.to(logits.device)).backward()
    nn.utils.clip_grad_norm_(model.parameters(), 1.0)
    optimizer.step()
    optimizer.zero_grad()


@torch.no_grad()
def predict(model: MarkedBert, rows: Any, labels: list[str]) -> list[str]:
    pairs = [pair_of(row) for row in rows]
    ordered = sorted(set(pairs), key=lambda pair: (len(pair.text), undirected(pair)))
    best: dict[Pair, int] = {}
    model.eval()
    with torch.autocast(model.bert.device.type, torch.bfloat16):
        for start in range(0, len(ordered), 32):
            batch = ordered[start : start + 32]
            best |= dict(zip(batch, model(batch).argmax(-1).tolist(), strict=True))
    return [labels[best[pair]] for pair in pairs]


def fine_tune(model: MarkedBert, splits: dict[str, Any], labels: list[str], args: argparse.Namespace) -> list[float]:
    """Leave `model` at its best epoch, and return each epoch's validation f1."""
    pairs = [pair_of(row) for row in splits["train"]]
    gold = torch.tensor([labels.index(label) for label in splits["train"]["relation"][:]])
    sampler = GroupedSampler([len(x.text) for x in pairs], [model.key(x) for x in pairs], args.batch_size, args.seed)
    steps = args.epochs * -(-len(pairs) // args.batch_size)
    optimizer = torch.optim.AdamW(model.parameters(), args.learning_rate, weight_decay=0.01, fused=True)
    schedule = get_linear_schedule_with_warmup(optimizer, steps // 10, steps)
    scorer, scores = RelationScorer(splits["validation"], "unknown"), []
    for epoch in range(args.epochs):
        sampler.set_epoch(epoch)
        model.train()
        for batch in torch.tensor(list(sampler)).split(args.batch_size):
            train_step(model, optimizer, [pairs[index] for index in batch.tolist()], gold[batch])
            schedule.step()
        scores.append(scorer(predict(model, splits["validation"], labels))["f1"])
        print(f"epoch {epoch + 1}: validation f1 {scores[-1]:.4f}", file=sys.stderr)
        if scores[-1] == max(scores):
            best = {name: tensor.clone() for name, tensor in model.state_dict().items()}
    model.load_state_dict(best)
    return scores


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset_name", choices=["finre", "sanwen"])
    parser.add_argument("--data_dir")
    parser.add_argument("--epochs", type=int, default=3)
    parser.add_argument("--batch_size", type=int, default=32)
    parser.add_argument("--learning_rate", type=float, default=5e-5)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--seed", type=int, default=42)
    parser.add_argument("--share_directions", action="store_true", help="First and second markers, one pass a pair.")
    args = parser.parse_args()
    set_seed(args.seed)
    files = dict(named_files(args.dataset_name, args.data_dir))
    splits = {name: lattice_re.load_relations(file) for name, file in files.items()}
    labels = sorted(set(splits["train"]["relation"][:]))
    model, started = MarkedBert(len(labels), args.share_directions).to(args.device), time.process_time()
    report: dict[str, Any] = {"validation_f1_by_epoch": fine_tune(model, splits, labels, args)}
    report["cpu_minutes"] = (time.process_time() - started) / 60
    test, predictions = splits["test"], predict(model, splits["test"], labels)
    new = with_new_names(test, splits["train"])
    report["test_f1"] = RelationScorer(test, "unknown")(predictions)["f1"]
    report["test_new_names_f1"] = RelationScorer(test.select(new), "unknown")([predictions[row] for row in new])["f1"]
    print(json.dumps(report, indent=2))


if __name__ == "__main__":
    main()

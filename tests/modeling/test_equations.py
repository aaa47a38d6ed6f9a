"""Each block against its paper's equations, written as plain loops over one unpadded sentence."""

import math

import pytest
import torch
from support import PAIRS, encode, random_model
from torch.testing import assert_close

LENGTH, HIDDEN, HEADS = 7, 16, 2
SIZE = HIDDEN // HEADS
MASK = torch.ones(1, LENGTH, dtype=torch.bool)
POSITIONS = range(LENGTH)


@pytest.fixture(autouse=True)
def no_gradients():
    with torch.no_grad():
        yield


def sentence(seed):
    return torch.randn(LENGTH, HIDDEN, generator=torch.Generator().manual_seed(seed))


def part(vector, head):
    return vector[head * SIZE : (head + 1) * SIZE]


def softmax(scores):
    top = max(map(float, scores))
    powers = [math.exp(float(score) - top) for score in scores]
    return [power / sum(powers) for power in powers]


def attention_loops(score, values):
    weights = [[softmax([score(head, t, j) for j in POSITIONS]) for t in POSITIONS] for head in range(HEADS)]
    context = [
        torch.cat([sum(weights[head][t][j] * part(values[j], head) for j in POSITIONS) for head in range(HEADS)])
        for t in POSITIONS
    ]
    return torch.stack(context), torch.tensor(weights)


@pytest.mark.parametrize("share_directions", [False, True])
def test_character_embeddings(tokenizer, share_directions):
    block = random_model("lan", tokenizer, max_distance=3, share_directions=share_directions).model.char_embeddings
    ids, head, tail = torch.arange(2, 14), (7, 10), (1, 2)

    def distance(index, span):
        signed = 0 if index in range(*span) else index - span[0] if index < span[0] else index - (span[1] - 1)
        return block.distances.weight[max(-3, min(3, signed)) + 3]

    spans = (tail, head) if share_directions else (head, tail)
    rows = [torch.cat([block.characters.weight[ids[i]], *(distance(i, span) for span in spans)]) for i in range(12)]
    assert_close(block(ids[None], torch.tensor([[head, tail]]))[0], block.norm(block.projection(torch.stack(rows))))


def test_word_set_embeddings(tokenizer):
    block, encoding = random_model("lan", tokenizer).model.word_embeddings, encode(tokenizer, PAIRS[:1])
    ids, weights = encoding["word_set_ids"], encoding["word_set_weights"]
    rows = [
        torch.cat(
            [sum(w * block.words.weight[i] for i, w in zip(*pair, strict=True)) for pair in zip(*char, strict=True)]
        )
        for char in zip(ids[0], weights[0], strict=True)
    ]
    assert_close(block(ids, weights)[0], block.norm(block.projection(torch.stack(rows))))


@pytest.mark.parametrize("with_weights", [False, True])
def test_cross_lattice_attention(tokenizer, with_weights):
    block, x, y = random_model("lan", tokenizer).model.cross_attention, sentence(0), sentence(1)
    context, weights = attention_loops(
        lambda head, t, j: part(block.query(x[t]), head) @ part(block.key(y[j]), head) / math.sqrt(SIZE), block.value(y)
    )
    output, returned = block(x[None], y[None], MASK, with_weights)
    assert_close(output[0], block.residual.norm(x + 0.15 * block.output(context)))
    if with_weights:
        assert_close(returned[0], weights)


def test_gated_fusion(tokenizer):
    block, x, y = random_model("lan", tokenizer).model.fusion, sentence(0), sentence(1)
    for t in POSITIONS:
        gate = torch.sigmoid(torch.cat([block.chars(x[t]).tanh(), block.words(y[t]).tanh()]) @ block.gate.weight[0])
        assert_close(block(x[None], y[None])[0, t], gate * x[t] + (1 - gate) * y[t])


@pytest.mark.parametrize("with_weights", [False, True])
def test_self_lattice_layer(tokenizer, with_weights):
    layer, x = random_model("lan", tokenizer).model.layers[0], sentence(0)
    block = layer.attention

    def score(head, t, j):
        angles = [(t - j) / 10000 ** (2 * b * HEADS / HIDDEN) for b in range(SIZE // 2)]
        relative = torch.tensor([*map(math.sin, angles), *map(math.cos, angles)])
        q, k = part(block.query(x[t]), head), part(x[j], head)
        return q @ k + q @ relative + block.content_bias[head, 0] @ k + block.position_bias[head, 0] @ relative

    context, weights = attention_loops(score, block.value(x))
    attended = layer.attention_residual.norm(x + 0.15 * block.output(context))
    output, returned = layer(x[None], MASK, with_weights)
    assert_close(output[0], layer.output_residual.norm(attended + 0.15 * layer.contract(layer.expand(attended).relu())))
    if with_weights:
        assert_close(returned[0], weights)


def test_bi_lstm_equals_torchs_own(tokenizer):
    block, x = random_model("aglstm", tokenizer).model.lstm, sentence(0)
    reference = torch.nn.LSTM(HIDDEN, HIDDEN // 2, bidirectional=True)
    leftward = {f"{name}_reverse": value for name, value in block.leftward.state_dict().items()}
    reference.load_state_dict(block.rightward.state_dict() | leftward)
    assert_close(block(x[None], MASK)[0], reference(x)[0])


@pytest.mark.parametrize("activation", ["sigmoid", "tanh"])
def test_attention_graph_lstm(tokenizer, activation):
    model, h = random_model("aglstm", tokenizer, candidate_activation=activation).model, sentence(0)
    graphs, block = model.graphs, model.graph_lstm
    u = graphs.perceptron(h).tanh()
    _, a = attention_loops(
        lambda head, i, j: part(graphs.query(u[i]), head) @ part(graphs.key(u[j]), head) / math.sqrt(SIZE), h
    )
    assert_close(graphs(h[None], MASK)[0], a)

    results = [[] for _ in POSITIONS]
    for head in range(HEADS):
        cell = torch.zeros(SIZE)
        for j in POSITIONS:
            h_in = sum(a[head, i, j] * h[i] for i in POSITIONS)
            h_out = sum(a[head, j, k] * h[k] for k in POSITIONS)
            gates = block.own(h[j]) + block.incoming(h_in) + block.outgoing(h_out)
            i_j, o_j, f_j, u_j = gates.view(HEADS, 4, SIZE)[head]
            cell = f_j.sigmoid() * cell + i_j.sigmoid() * getattr(torch, activation)(u_j)
            results[j].append(o_j.sigmoid() * cell.tanh())
    assert_close(block(h[None], a[None])[0], torch.stack([block.join(torch.cat(heads)) for heads in results]))


@pytest.mark.parametrize("entity_pooling", [False, True])
@pytest.mark.parametrize(("share_directions", "tail_first"), [(False, False), (True, False), (True, True)])
def test_relation_head(tokenizer, entity_pooling, share_directions, tail_first):
    model = random_model("lan", tokenizer, entity_pooling=entity_pooling, share_directions=share_directions)
    block, s = model.relation_head, sentence(0)
    alpha = softmax([s[t].tanh() @ block.attention.weight[0] for t in POSITIONS])
    features, entities = [sum(alpha[t] * s[t] for t in POSITIONS)], [s[1], (s[4] + s[5]) / 2]
    if share_directions:
        features.insert(0 if tail_first else 1, torch.zeros(HIDDEN))
    if entity_pooling:
        head, tail = reversed(entities) if tail_first else entities
        features = [torch.nn.functional.gelu(block.combine(torch.cat([*features, head, tail])))]
    pooled = block.pool(s[None], MASK, torch.tensor([[[1, 2], [4, 6]]]))
    assert_close(block(pooled, torch.tensor([tail_first]))[0], block.classifier(torch.cat(features)))


@pytest.mark.parametrize("smoothing", [0, 0.1])
def test_the_loss_is_the_mean_cross_entropy(tokenizer, smoothing):
    labels = [0, 2, 1, 1]
    output = random_model("lan", tokenizer, label_smoothing=smoothing)(**encode(tokenizer), labels=torch.tensor(labels))
    terms = [
        -((1 - smoothing) * (index == label) + smoothing / 3) * math.log(probability)
        for row, label in zip(output.logits, labels, strict=True)
        for index, probability in enumerate(softmax(row))
    ]
    assert output.loss.item() == pytest.approx(sum(terms) / 4, abs=1e-5)

"""Place the graph of triples on an ellipse. Points are complex numbers."""

import math
from collections import defaultdict
from typing import Any, NamedTuple
from unicodedata import east_asian_width

import networkx

from ..inference.graph import merge_triples

MAX_TRIPLES = 30
_LONGEST_NAME = 10
_NODE_HEIGHT = 32
_BEND = 44
_STEPS = 100


class Node(NamedTuple):
    name: str
    shown: str
    type: str
    centre: complex
    size: complex

    def covers(self, point: complex) -> bool:
        offset, gap = point - self.centre, 3
        return abs(offset.real) < self.size.real / 2 + gap and abs(offset.imag) < self.size.imag / 2 + gap


class Edge(NamedTuple):
    label: str
    points: list[complex]
    label_at: complex


class Layout(NamedTuple):
    """The origin is the centre of the drawing."""

    nodes: list[Node]
    edges: list[Edge]
    size: complex


def lay_out(triples: list[dict[str, Any]]) -> Layout:
    """Draws the first `MAX_TRIPLES`."""
    graph = merge_triples(triples[:MAX_TRIPLES])
    # In depth-first order, related nodes are neighbours, and few edges cross.
    order = list(networkx.dfs_preorder_nodes(graph.to_undirected()))
    across, down = max(190, 30 * len(order)), max(110, 20 * len(order))
    nodes = {}
    for index, key in enumerate(order):
        angle = math.pi + math.tau * index / len(order)
        nodes[key] = _node(graph.nodes[key], complex(across * math.cos(angle), down * math.sin(angle)))
    labels = defaultdict(list)
    for head, tail, label in graph.edges(data="label"):
        labels[head, tail].append(label)
    edges = [_edge(nodes[head], nodes[tail], " / ".join(names)) for (head, tail), names in labels.items()]
    width = max((2 * abs(node.centre.real) + node.size.real for node in nodes.values()), default=0)
    height = max((2 * abs(node.centre.imag) for node in nodes.values()), default=0)
    return Layout(list(nodes.values()), edges, complex(max(width + 20, 540), height + _NODE_HEIGHT + _BEND))


def _node(attributes: dict[str, str], centre: complex) -> Node:
    name = attributes["name"]
    shown = name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 1] + "…"
    width = 20 + sum(15 if east_asian_width(char) in "WFA" else 10 for char in shown)
    return Node(name, shown, attributes["type"], centre, complex(width, _NODE_HEIGHT))


def _edge(head: Node, tail: Node, label: str) -> Edge:
    """Every edge bends to its own left, which keeps a relation apart from its inverse."""
    start, end = head.centre, tail.centre
    control = (start + end) / 2 - 1j * _BEND * (end - start) / (abs(end - start) or 1)
    steps = (step / _STEPS for step in range(_STEPS + 1))
    curve = [(1 - t) ** 2 * start + 2 * t * (1 - t) * control + t**2 * end for t in steps]
    points = [point for point in curve if not head.covers(point) and not tail.covers(point)] or curve
    # Off the middle, where edges that cross would put their labels on one spot.
    return Edge(label, points, points[len(points) * 3 // 5])

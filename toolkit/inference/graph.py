"""Triples merged into one graph."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import networkx

from ..data.writing import atomic_output

_NOT_IN_XML = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")


def merge_triples(triples: Iterable[dict[str, Any]]) -> networkx.MultiDiGraph:
    """One node a name and type, and one edge a fact, with how often it was found and its best-scoring sentence."""
    graph = networkx.MultiDiGraph()
    nodes: dict[tuple[str, str], str] = {}
    edges: dict[tuple[str, str, str], dict[str, Any]] = {}
    for triple in triples:
        head, tail = (
            nodes.setdefault((triple[role]["text"], triple[role]["type"] or ""), f"n{len(nodes)}")
            for role in ("head", "tail")
        )
        edge = edges.setdefault((head, tail, triple["label"]), {"count": 0, "score": -1.0})
        edge["count"] += 1
        if triple["score"] > edge["score"]:
            evidence = {"sentence": _xml(triple["sentence"]), "document": _xml(triple["document"] or "")}
            edge.update(evidence, score=triple["score"])
    for (name, entity_type), node in nodes.items():
        graph.add_node(node, label=_xml(name), name=_xml(name), type=_xml(entity_type))
    # Gephi merges edges that share an id, so each has its own.
    for index, ((head, tail, label), edge) in enumerate(edges.items()):
        graph.add_edge(head, tail, key=f"e{index}", label=_xml(label), **edge)
    return graph


def write_graph(triples: Iterable[dict[str, Any]], output: str | Path, inputs: Iterable[str | Path]) -> None:
    with atomic_output(output, inputs) as path:
        # Neo4j takes a relationship's type from the key whose id is "label".
        networkx.write_graphml(merge_triples(triples), path, named_key_ids=True)


def _xml(text: str) -> str:
    return _NOT_IN_XML.sub("\ufffd", text)

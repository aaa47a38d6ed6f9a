import ast
import inspect
import sys
from collections import Counter

import pytest
from support import ROOT, run_python

TRAVELLING = [path for folder in ("modeling", "tokenization") for path in sorted((ROOT / folder).glob("*.py"))]


@pytest.mark.parametrize("path", TRAVELLING, ids=lambda path: path.name)
def test_checkpoint_code_imports_only_siblings_torch_numpy_and_transformers(path):
    allowed = sys.stdlib_module_names | {"torch", "numpy", "transformers"}
    nodes = list(ast.walk(ast.parse(path.read_bytes())))
    # Transformers asks for no package whose import sits in a `try`.
    optional = [line for node in nodes if isinstance(node, ast.Try) for line in node.body]
    for node in nodes:
        if node in optional and ast.unparse(node) == "import spacy":
            continue
        if isinstance(node, ast.ImportFrom) and node.level:
            assert node.level == 1 and path.with_name(f"{node.module}.py").is_file()
        elif isinstance(node, ast.Import | ast.ImportFrom):
            modules = [node.module] if isinstance(node, ast.ImportFrom) else [alias.name for alias in node.names]
            assert {module.partition(".")[0] for module in modules} <= allowed


def test_checkpoint_code_has_unique_names():
    folders = ("modeling", "tokenization", "toolkit", "scripts", "benchmarks")
    names = Counter(path.name for folder in folders for path in (ROOT / folder).rglob("*.py"))
    assert {path.name for path in TRAVELLING if names[path.name] > 1} == {"__init__.py"}


def test_convert_and_help_load_no_heavy_library(tmp_path):
    code = """
import sys
sys.argv[0] = "lattice-re"
from lattice_re.cli.main import main
assert main(["convert", sys.argv[1], "--output", "out.jsonl"]) == 0
print(sorted({"torch", "transformers", "datasets"} & set(sys.modules)))
"""
    assert run_python(code, ROOT / "tests/data/inputs/expected.jsonl", cwd=tmp_path).strip() == "[]"


def test_every_export_exists():
    import lattice_re

    assert [getattr(lattice_re, name).__name__ for name in lattice_re.__all__] == lattice_re.__all__


def test_every_exports_signature_can_be_inspected():
    import lattice_re

    for name in ("load_dataset", "load_entities", "load_relations"):
        assert "Dataset" in str(inspect.signature(getattr(lattice_re, name)).return_annotation)
    for function in filter(inspect.isfunction, (getattr(lattice_re, name) for name in lattice_re.__all__)):
        assert inspect.signature(function).parameters

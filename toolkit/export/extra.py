"""The libraries of the `onnx` extra."""

from importlib.util import find_spec

from ..errors import InputError

TO_RUN = ("onnxruntime",)
TO_EXPORT = (*TO_RUN, "onnx", "onnxscript")


def require(libraries: tuple[str, ...], purpose: str) -> None:
    if missing := [name for name in libraries if find_spec(name) is None]:
        raise InputError(f"{purpose} needs {', '.join(missing)}: run pip install '.[onnx]' in the checkout")

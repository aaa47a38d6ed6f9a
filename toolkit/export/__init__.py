"""Export to ONNX, and run an exported folder. `folder` and `extra` import without the `onnx` extra."""

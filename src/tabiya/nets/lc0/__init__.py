"""Turn an Lc0 network file into an ONNX model."""

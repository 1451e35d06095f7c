"""The network in PyTorch: its layers, its training steps, and its export to ONNX."""

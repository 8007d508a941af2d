"""The int8 path on a CPU: the language model is converted once, and ONNX Runtime runs it."""

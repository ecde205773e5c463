"""The model file: one ONNX graph with a JSON card, and the code that runs it without torch."""

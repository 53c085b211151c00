"""Takes the face models from their makers and converts them to clean ONNX, without torch."""

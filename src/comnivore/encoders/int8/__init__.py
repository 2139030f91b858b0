"""Transformers as int8 graphs for ONNX Runtime, built from their weights without torch."""

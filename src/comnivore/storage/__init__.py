"""Saving and loading: JSON and safetensors, written atomically."""

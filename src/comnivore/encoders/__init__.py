"""Pretrained models for images and texts alike: the hub, the cache, int8, devices and workers."""

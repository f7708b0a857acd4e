"""Encoders: from sounds, pictures and texts to feature blocks."""

MODULES = {"audio": "audio", "pretrained": "pretrained"}

"""The vLLM plug-in. It runs in vLLM's own environment, so it imports nothing from Wiresight."""

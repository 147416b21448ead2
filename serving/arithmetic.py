"""The device and the precision to work in."""

import torch

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
HAS_BFLOAT = torch.cuda.is_bf16_supported(False) if DEVICE.type == "cuda" else torch.cpu._is_avx512_bf16_supported()
"""Where the processor lacks it, it is emulated, and far slower."""
FASTEST = torch.bfloat16 if HAS_BFLOAT else torch.float32

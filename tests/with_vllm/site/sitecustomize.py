"""vLLM runs its second model runner on a CPU only if Triton lists a CPU back end. The interpreter does the work."""

from contextlib import suppress
from types import SimpleNamespace

with suppress(ImportError):  # Wiresight's own environment has no Triton
    from triton import backends

    backends.backends["cpu"] = backends.Backend(backends.backends["nvidia"].compiler, SimpleNamespace(is_active=bool))

"""Which device to train on, and in which precision."""

import platform
import re
from dataclasses import dataclass

import torch

from longtail.errors import InputError


@dataclass(frozen=True)
class Device:
    where: torch.device
    bfloat16: bool = False
    model: str = ""

    @property
    def precision(self) -> str:
        return "bfloat16" if self.bfloat16 else "float32"

    @property
    def name(self) -> str:
        return f"{self.where} ({self.model})" if self.model else str(self.where)

    def __str__(self) -> str:
        return f"{self.name}, {self.precision}"


def choose_device(name: str = "auto") -> Device:
    """CUDA, else MPS, else the CPU. bfloat16 only where it is native: emulated, it is slow."""
    if name == "auto":
        mps_or_cpu = "mps" if torch.backends.mps.is_available() else "cpu"
        name = "cuda" if torch.cuda.is_available() else mps_or_cpu
    if name == "cpu":
        features = torch.cpu.get_capabilities()
        native = bool(features.get("avx512_bf16") or features.get("amx_bf16"))
        return Device(
            torch.device("cpu"), native, str(features.get("cpu_name", platform.machine()))
        )
    if name == "mps":
        if not torch.backends.mps.is_available():
            raise InputError("Device mps is not available: it needs a Mac with Apple silicon.")
        return Device(torch.device("mps"))
    cuda = re.fullmatch(r"cuda(?::([0-9]+))?", name)
    if not cuda:
        raise InputError(f"There is no device '{name}'. Choose auto, cpu, cuda, cuda:N or mps.")
    index, present = int(cuda[1] or 0), torch.cuda.device_count()
    if index >= present:
        cause = (
            f"torch sees {present} CUDA devices" if torch.version.cuda else "torch is a CPU build"
        )
        raise InputError(f"Device {name} is not available: {cause}. Use --device cpu.")
    native = torch.cuda.get_device_capability(index)[0] >= 8
    return Device(torch.device("cuda", index), native, torch.cuda.get_device_name(index))

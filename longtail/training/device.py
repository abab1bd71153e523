"""Which devices there are, and in which precision each trains."""

import os
import platform
import re
import subprocess
from dataclasses import dataclass

import torch

from longtail.errors import InputError
from longtail.text import count


@dataclass(frozen=True)
class Device:
    """A torch device, and the precision in which it trains."""

    where: torch.device
    bfloat16: bool = False
    model: str = ""

    @property
    def is_gpu(self) -> bool:
        return self.where.type != "cpu"

    @property
    def precision(self) -> str:
        return "bfloat16" if self.bfloat16 else "float32"

    @property
    def name(self) -> str:
        return f"{self.where} ({self.model})" if self.model else str(self.where)

    def __str__(self) -> str:
        return f"{self.name}, {self.precision}"


def device_names(wanted: str) -> list[str]:
    """What a `--device` stands for. `auto` is every CUDA device, else MPS, else the CPU."""
    if wanted in ("auto", "cuda") and torch.cuda.is_available():
        return [f"cuda:{index}" for index in range(torch.cuda.device_count())]
    if wanted == "auto":
        return ["mps" if torch.backends.mps.is_available() else "cpu"]
    return [wanted]


def find_device(name: str) -> Device:
    """The device of this name. It trains in bfloat16 where that is native, and so quick."""
    if name == "cpu":
        return _cpu()
    if name == "mps":
        if not torch.backends.mps.is_available():
            raise InputError("Device mps is not available: it needs a Mac with Apple silicon.")
        return Device(torch.device("mps"))
    cuda = re.fullmatch(r"cuda(?::([0-9]+))?", name)
    if not cuda:
        raise InputError(f"There is no device '{name}'. Choose auto, cpu, cuda, cuda:N or mps.")
    index = int(cuda[1] or 0)
    present = torch.cuda.device_count() if torch.cuda.is_available() else 0
    if index >= present:
        seen = f"torch sees {count(present, 'CUDA device')}"
        cause = f"{seen if torch.version.cuda else 'torch is a CPU build'}. Use --device cpu."
        raise InputError(f"Device {name} is not available: {unused_gpu() or cause}")
    torch.backends.cudnn.allow_tf32 = False  # or float32 convolutions would keep only 10 bits
    native = torch.cuda.get_device_capability(index)[0] >= 8
    return Device(torch.device("cuda", index), native, torch.cuda.get_device_name(index))


def _cpu() -> Device:
    if hasattr(torch.cpu, "get_capabilities"):
        features = torch.cpu.get_capabilities()
        native = bool(features.get("avx512_bf16") or features.get("amx_bf16"))
        model = str(features.get("cpu_name", platform.machine()))
    else:  # as in torch 2.8
        native = torch.cpu._is_avx512_bf16_supported()  # noqa: SLF001
        model = platform.machine()
    return Device(torch.device("cpu"), native, model)


def is_out_of_memory(error: Exception) -> bool:
    """Whether an error is a lack of memory. MPS, cuBLAS and CUDA itself say so only in words."""
    in_words = isinstance(error, RuntimeError) and re.search(
        "out of memory|ALLOC_FAILED", str(error)
    )
    return isinstance(error, MemoryError | torch.OutOfMemoryError) or bool(in_words)


def first_line(error: Exception) -> str:
    """An error in brief, without the lines of advice that torch adds."""
    line = str(error).strip().partition("\n")[0]
    return f"{type(error).__name__}: {line.rstrip('.')}"


def unused_gpu() -> str | None:
    """What to tell someone who has an NVIDIA GPU that torch cannot use."""
    hidden_on_purpose = torch.version.cuda and "CUDA_VISIBLE_DEVICES" in os.environ
    if torch.cuda.is_available() or hidden_on_purpose:
        return None
    command = ["nvidia-smi", "--query-gpu=name", "--format=csv,noheader"]
    try:
        found = subprocess.run(command, capture_output=True, text=True, timeout=10, check=True)
    except (OSError, subprocess.SubprocessError):  # NVIDIA's driver brings this program
        return None
    models = found.stdout.strip().splitlines()
    if not models:
        return None
    if torch.version.cuda:
        return (
            f"torch {torch.__version__} cannot reach this machine's {models[0]}. Its driver may be "
            f"too old for CUDA {torch.version.cuda}."
        )
    return (
        f"torch {torch.__version__} is a CPU build, so it cannot use this machine's {models[0]}. "
        "Install a CUDA build from https://pytorch.org/get-started/locally/."
    )

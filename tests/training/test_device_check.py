"""Finding devices, and not trusting a faulty one."""

from functools import partial

import pytest
import torch

from longtail import InputError
from longtail.training import device as device_module
from longtail.training import device_check, network
from longtail.training.device import Device, device_names, find_device
from longtail.training.device_check import choose_device

needs_cpu_build = pytest.mark.skipif(
    bool(torch.version.cuda) or torch.backends.mps.is_built(), reason="torch has a GPU backend"
)


@pytest.fixture(autouse=True)
def first_use():
    choose_device.cache_clear()
    yield
    choose_device.cache_clear()


@pytest.fixture
def pretend_gpu(monkeypatch):
    """Makes `mps` a stand-in that is really the CPU, with a fault of the test's choosing."""
    stand_in = Device(torch.device("cpu"), True, "stand-in")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    monkeypatch.setattr(
        device_check, "find_device", lambda name: stand_in if name == "mps" else find_device(name)
    )

    def install(fault):
        def faulty(trial, device):
            with monkeypatch.context() as on_device:
                if device is stand_in:
                    fault(on_device)
                return list(trial(device))

        for name in ("_mlp_trial", "_cnn_trial"):
            monkeypatch.setattr(device_check, name, partial(faulty, getattr(device_check, name)))
        return stand_in

    return install


def unwritten_views(patch):
    """As MPS does on macOS 14."""
    bmm = torch.bmm

    def faulty(left, right, out=None):
        return out if out is not None and out.storage_offset() else bmm(left, right, out=out)

    patch.setattr(torch, "bmm", faulty)


def not_a_number(patch):
    patch.setattr(network.AdamW, "step", lambda self, _: self.weights.fill_(float("nan")))


def no_gradient_for_convolutions(patch):
    convolve = torch.nn.functional.conv2d
    patch.setattr(torch.nn.functional, "conv2d", lambda *given: convolve(*given).detach())


def no_kernel(patch):
    def fail(*_, **__):
        raise RuntimeError("CUDA error: no kernel image is available\nA second line")

    patch.setattr(torch, "bmm", fail)


def test_a_sound_device_passes_even_in_bfloat16(pretend_gpu):
    stand_in = pretend_gpu(lambda patch: None)
    device, ready = choose_device()
    assert device is stand_in and ready.warning is None


@pytest.mark.parametrize(
    ("fault", "said"),
    [
        (unwritten_views, "of plain learns differs from the CPU's)"),
        (not_a_number, "(what layer 1 of plain learns differs from the CPU's)"),
        (no_gradient_for_convolutions, "the CNN's body.0.weight learns differs from the CPU's)"),
        (no_kernel, "(RuntimeError: CUDA error: no kernel image is available)"),
    ],
)
def test_auto_gives_up_a_faulty_device_and_a_named_one_is_an_error(pretend_gpu, fault, said):
    pretend_gpu(fault)
    device, ready = choose_device("auto")
    assert device == find_device("cpu")
    assert said in ready.warning and ready.warning.endswith("so the CPU is used instead.")
    with pytest.raises(InputError, match="Device mps failed a short training check"):
        choose_device("mps")


def test_the_way_that_mps_trains_avoids_its_fault(pretend_gpu):
    def on_mps(patch):
        unwritten_views(patch)
        patch.setattr(network, "FAULTY_WITH_VIEWS", ("cpu",))

    assert "mps" in network.FAULTY_WITH_VIEWS
    stand_in = pretend_gpu(on_mps)
    assert choose_device("mps")[0] is stand_in


def test_auto_and_cuda_mean_every_gpu(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    assert device_names("auto") == device_names("cuda") == ["cuda:0", "cuda:1"]
    assert device_names("cuda:1") == ["cuda:1"] and device_names("cpu") == ["cpu"]


def test_float32_on_cuda_is_not_tf32(monkeypatch):
    monkeypatch.setattr(torch.backends.cudnn, "allow_tf32", True)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda _: (12, 0))
    monkeypatch.setattr(torch.cuda, "get_device_name", lambda _: "RTX 5080")
    assert str(find_device("cuda")) == "cuda:0 (RTX 5080), bfloat16"
    assert not torch.backends.cudnn.allow_tf32 and not torch.backends.cuda.matmul.allow_tf32


def test_a_gpu_that_has_vanished_gives_way_to_the_cpu(monkeypatch):
    monkeypatch.setattr(device_check, "device_names", lambda wanted: ["cuda:0"])
    assert choose_device("auto", 1)[1].kind == "cpu"


@pytest.mark.parametrize("name", ["cuda:99", "tpu", "meta", "cuda:-1"])
def test_an_absent_device_is_a_clear_error(name):
    with pytest.raises(InputError, match=name):
        choose_device(name)


@needs_cpu_build
def test_an_nvidia_gpu_beside_a_cpu_build_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert device_module.unused_gpu() is None
    (tmp_path / "nvidia-smi").write_text("#!/bin/sh\necho NVIDIA GeForce RTX 5080\n")
    (tmp_path / "nvidia-smi").chmod(0o755)
    said = "is a CPU build, so it cannot use this machine's NVIDIA GeForce RTX 5080"
    assert said in choose_device("auto")[1].warning and choose_device("cpu")[1].warning is None
    with pytest.raises(InputError, match=said):
        choose_device("cuda")

    monkeypatch.setattr(torch.version, "cuda", "13.0")
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    assert "driver may be too old for CUDA 13.0" in device_module.unused_gpu()


def test_a_torch_without_capabilities_still_finds_bfloat16(monkeypatch):
    monkeypatch.delattr(torch.cpu, "get_capabilities", raising=False)
    monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda: True)
    assert find_device("cpu").precision == "bfloat16"

"""Tensors with one planted mistake."""

import os

import torch
from plant import note, plant, skip

GPU = os.environ.get("PLANT_DEVICE", "cuda")

if "REHEARSAL" in os.environ:  # cuDNN cannot start without a real driver
    torch.backends.cudnn.enabled = False
    torch.backends.cuda.enable_cudnn_sdp(False)


def needs(version):
    if torch.__version__ < version:
        skip(f"PyTorch has this check from {version} on")


def valid(shape, limit, dtype=torch.int64):
    count = torch.Size(shape).numel()
    return ((torch.arange(count) * 7919 + 13) % limit).to(dtype).view(shape)


def spoil(values, index, bad, bound=None, copied=False):
    """Uploads `values` with one bad element. `copied`: the kernel may see a copy."""
    values.view(-1)[index] = bad
    values = note("spoiled", values.to(GPU))
    plant("offenders.0.value", str(bad))
    if not copied:
        plant("offenders.0.index", index)
        plant("if_given", {"tensor.length": values.numel(), "offender_count": 1})
        plant("offenders.0.address", hex(values.data_ptr() + values.element_size() * index))
    if bound is not None:
        plant("assert.bound", str(bound))
    return values


def ids(shape, limit, index, bad, dtype=torch.int64, copied=False):
    return spoil(valid(shape, limit, dtype), index, bad, limit, copied)


def data(*shape, dtype=torch.float32, value=0.25):
    return note("data", torch.full(shape, value, dtype=dtype).to(GPU))


def plain(model, dtype=torch.float32):
    """Constant weights, so that the dump compresses."""
    with torch.no_grad():
        for weight in model.parameters():
            weight.fill_(0.01)
    return model.to(GPU, dtype)

"""Triton kernels that fail on purpose. triton_cases.py plants the cause."""

import sys
from pathlib import Path

import triton
import triton.language as tl


@triton.jit
def embedding(ids, table, out, count, BLOCK: tl.constexpr):
    """Has the shape and the assert that torch.compile gives a table of 1,000 rows of 64."""
    item = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    in_range = item < count
    token = tl.load(ids + item // 64, in_range, eviction_policy="evict_last")
    row = tl.where(token < 0, token + 1000, token)
    is_valid = ((0 <= row) & (row < 1000)) | ~in_range
    tl.device_assert(is_valid, "index out of bounds: 0 <= row < 1000")
    tl.store(out + item, tl.load(table + item % 64 + 64 * row, in_range), in_range)


@triton.jit
def gather(ids, table, out, count, BLOCK: tl.constexpr):
    item = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    in_range = item < count
    index = tl.load(ids + item, mask=in_range, other=0)
    picked = tl.load(table + index, mask=in_range, other=0.0)
    tl.store(out + item, picked, mask=in_range)


@triton.jit
def double(source, out, BLOCK: tl.constexpr):
    item = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    unmasked = tl.load(source + item)
    tl.store(out + item, 2 * unmasked)


def compile_for(name, arch, block, path):
    """For a named GPU, with none present."""
    kernel = globals()[name]
    types = {"ids": "*i64", "count": "i32", "BLOCK": "constexpr"}
    signature = {argument: types.get(argument, "*fp32") for argument in kernel.arg_names}
    aligned = {
        (index,): [["tt.divisibility", 16]]
        for index, kind in enumerate(signature.values())
        if kind.startswith("*")
    }
    source = triton.compiler.ASTSource(kernel, signature, {"BLOCK": block}, aligned)
    target = triton.backends.compiler.GPUTarget("cuda", arch, 32)
    options = {"num_warps": 4, "debug": True, "sanitize_overflow": False}
    Path(path).write_bytes(triton.compile(source, target, options).asm["cubin"])


if __name__ == "__main__":
    compile_for(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]), sys.argv[4])

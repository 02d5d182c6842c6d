"""Compiles the benchmarks' Triton kernels for MI300X, and writes their assembly and launch files into a folder."""

import pathlib
import sys
from typing import Any

import torch
import triton
import triton.language as tl

import cdnasim.triton

SIZE = 4096
HEADS, TOKENS, HEAD_SIZE = 38, 2048, 128


@triton.jit  # type: ignore[misc]
def matmul(a: tl.tensor, b: tl.tensor, c: tl.tensor, size: int,
           M: tl.constexpr, N: tl.constexpr, K: tl.constexpr) -> None:
    rows = tl.program_id(0) * M + tl.arange(0, M)[:, None]
    columns = tl.program_id(1) * N + tl.arange(0, N)[None, :]
    a += rows * size + tl.arange(0, K)[None, :]
    b += columns * size + tl.arange(0, K)[:, None]
    total = tl.zeros((M, N), tl.float32)
    for _ in range(0, size, K):
        total = tl.dot(tl.load(a), tl.load(b), total)
        a += K
        b += K
    tl.store(c + rows * size + columns, total.to(tl.float16))


@triton.jit  # type: ignore[misc]
def attention(q: tl.tensor, k: tl.tensor, v: tl.tensor, out: tl.tensor, tokens: int,
              M: tl.constexpr, N: tl.constexpr, D: tl.constexpr) -> None:
    head = tl.program_id(1) * tokens * D
    own = head + (tl.program_id(0) * M + tl.arange(0, M)[:, None]) * D + tl.arange(0, D)[None, :]
    k += head + tl.arange(0, N)[None, :] * D + tl.arange(0, D)[:, None]
    v += head + tl.arange(0, N)[:, None] * D + tl.arange(0, D)[None, :]
    queries = tl.load(q + own)
    highest = tl.full((M,), float("-inf"), tl.float32)
    weight = tl.zeros((M,), tl.float32)
    total = tl.zeros((M, D), tl.float32)
    for _ in range(0, tokens, N):
        scores = tl.dot(queries, tl.load(k)) * (1.4427 * D**-0.5)
        higher = tl.maximum(highest, tl.max(scores, 1))
        shares, decay = tl.exp2(scores - higher[:, None]), tl.exp2(highest - higher)
        weight = weight * decay + tl.sum(shares, 1)
        total = tl.dot(shares.to(tl.float16), tl.load(v), total * decay[:, None])
        highest = higher
        k += N * D
        v += N * D
    tl.store(out + own, (total / weight[:, None]).to(tl.float16))


def write_launch(folder: pathlib.Path, kernel: Any, grid: tuple[int, int], buffers: list[int], size: int,
                 **options: int) -> None:
    tensors = [torch.empty(count, dtype=torch.float16) for count in buffers]
    compiled = kernel.warmup(*tensors, size, grid=grid, **options)
    arguments = [f'{{ buffer = "f16", count = {count} }}' for count in buffers]
    arguments += [f"{{ i32 = {size} }}", "{ u64 = 0 }", "{ u64 = 0 }"]  # Triton's two scratch pointers come last.
    (folder / f"{compiled.name}.s").write_text(compiled.asm["amdgcn"])
    (folder / f"{compiled.name}.toml").write_text(
        f'format = 1\ncode = "{compiled.name}.s"\ngpu = "mi300x"\ngrid = [{grid[0]}, {grid[1]}, 1]\n'
        f'block = [{64 * options["num_warps"]}, 1, 1]\ndynamic_lds = {compiled.metadata.shared}\n'
        f'args = [{", ".join(arguments)}]\n')


def main(folder: pathlib.Path) -> None:
    cdnasim.triton.activate("mi300x")
    write_launch(folder, matmul, (SIZE // 128, SIZE // 128), 3 * [SIZE * SIZE], SIZE,
                 M=128, N=128, K=64, num_warps=4, num_stages=2)
    write_launch(folder, attention, (TOKENS // 128, HEADS), 4 * [HEADS * TOKENS * HEAD_SIZE], TOKENS,
                 M=128, N=64, D=HEAD_SIZE, num_warps=4, num_stages=1)


if __name__ == "__main__":
    main(pathlib.Path(sys.argv[1]))

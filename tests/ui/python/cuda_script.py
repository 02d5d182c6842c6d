"""Written for a real GPU, with no word of the simulator."""

import sys

import torch
import triton
import triton.language as tl


@triton.autotune([triton.Config({"BLOCK": 256}), triton.Config({"BLOCK": 512})], key=["count"])
@triton.jit
def double(x, y, count, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(y + at, 2 * tl.load(x + at, at < count), at < count)


@triton.jit
def racy(total):
    before = tl.load(total)
    tl.store(total, before + tl.program_id(0))


@torch.jit.script
def plus_one(x: torch.Tensor) -> torch.Tensor:
    return x + torch.ones(1, device="cuda")


assert torch.cuda.is_available() and plus_one(torch.ones(1, device="cuda")).item() == 2
count = int(sys.argv[1])
host = torch.arange(count, dtype=torch.float32)
x, y = host.cuda(), torch.empty(count, device="cuda")
start, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
start.record()
double[lambda meta: (triton.cdiv(count, meta["BLOCK"]),)](x, y, count)
end.record()
torch.cuda.synchronize()
assert y.is_cuda and torch.equal(y.cpu(), 2 * host) and start.elapsed_time(end) > 0
assert host.to("cuda:0").data_ptr() != host.data_ptr() and x.cuda() is x and x.cpu().data_ptr() != x.data_ptr()
print("doubled", count)
racy[(4,)](torch.zeros(1, dtype=torch.int32, device=torch.device("cuda", 0)))

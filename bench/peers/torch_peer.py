"""Times PyTorch and CuPy for the benchmark: a JSON request or reply on each line."""

import functools
import json
import statistics
import sys
import time
import traceback
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch


@dataclass
class Request:
    """Request of torch.go, and the file for the result."""

    work: str
    runs: int
    output: str
    graph: list[str] = field(default_factory=list)
    vertices: str = ""
    inputs: list[str] = field(default_factory=list)
    width: int = 1
    heights: list[int] = field(default_factory=list)
    stride: int = 1


@functools.lru_cache(maxsize=1)  # the row means read one file in four shapes
def load(path: str, dtype: torch.dtype = torch.float32) -> torch.Tensor:
    """Returns a file as a flat tensor on the GPU."""
    count = Path(path).stat().st_size // dtype.itemsize
    return torch.from_file(path, size=count, dtype=dtype).cuda()


def repeated(values: torch.Tensor, count: int) -> torch.Tensor:
    """Returns so many elements of values, repeated without end."""
    return values.repeat(count // len(values) + 1)[:count]


def operands_of(request: Request) -> list[Any]:
    """Returns the work's arguments, on the GPU. With vertices they are CuPy's."""
    flat = [load(path) for path in request.inputs]
    for k, height in enumerate(request.heights):
        flat[k] = repeated(flat[k], height * request.width)
    dense = [values.view(-1, request.width) for values in flat]
    if not request.graph:
        return dense
    offsets = load(request.graph[0], torch.int32)
    columns = load(request.graph[1], torch.int32)
    weights = load(request.graph[2])
    shape = (len(offsets) - 1, len(offsets) - 1)
    if not request.vertices:
        return [torch.sparse_csr_tensor(offsets, columns, weights, size=shape), *dense]

    import cupy  # only these rows need it
    from cupyx.scipy.sparse import csr_matrix

    arrays = (cupy.asarray(weights), cupy.asarray(columns), cupy.asarray(offsets))
    vertices = cupy.fromfile(request.vertices, dtype=cupy.int32)
    return [csr_matrix(arrays, shape=shape), vertices]


def row_means(matrix: torch.Tensor) -> torch.Tensor:
    """Returns the mean of each row."""
    return matrix.mean(dim=1)


def scores(points: torch.Tensor, centres: torch.Tensor) -> torch.Tensor:
    """Returns the squared distances less each point's norm, which ranks nothing."""
    return torch.addmm(centres.square().sum(dim=1), points, centres.T, alpha=-2)


def nearest(points: torch.Tensor, centres: torch.Tensor) -> torch.Tensor:
    """Returns the index of the centre nearest each point."""
    return scores(points, centres).min(dim=1).indices


def nearest_16(points: torch.Tensor, centres: torch.Tensor) -> torch.Tensor:
    """Returns the indices of the 16 centres nearest each point, in any order."""
    return scores(points, centres).topk(16, largest=False, sorted=False).indices


def gram(x: torch.Tensor) -> torch.Tensor:
    """Returns X' X."""
    return x.T @ x


def sddmm(mask: torch.Tensor, x: torch.Tensor, y: torch.Tensor) -> torch.Tensor:
    """Returns the values of X Y' where mask has entries."""
    return torch.sparse.sampled_addmm(mask, x, y.T, beta=0.0).values()


def subgraph(graph: Any, vertices: Any) -> Any:
    """Returns the weights of the edges among vertices, as a CuPy array."""
    return graph[vertices][:, vertices].data


# Four lanes take each vertex of the frontier. They claim its neighbours by
# compare-and-swap and append them to one queue, and all blocks then meet.
SEARCH = """
extern "C" __global__ void search(const int* offsets, const int* columns, int* levels,
                                  int* queue, unsigned* counters) {
  __shared__ int shared;
  const int self = blockIdx.x * blockDim.x + threadIdx.x, all = gridDim.x * blockDim.x;
  for (int level = 1, begin = 0, end = 1; begin < end; level++) {
    unsigned* added = counters + 32 * (1 + level % 3);
    for (int k = begin + self / 4; k < end; k += all / 4) {
      const int u = __ldcg(queue + k);
      for (int edge = offsets[u] + self % 4; edge < offsets[u + 1]; edge += 4) {
        const int v = columns[edge];
        if (atomicCAS(levels + v, -1, level) == -1) queue[end + atomicAdd(added, 1)] = v;
      }
    }
    __syncthreads();
    if (threadIdx.x == 0) {
      if (self == 0) counters[32 * (1 + (level + 1) % 3)] = 0;
      __threadfence();
      atomicAdd(counters, 1);
      while (*(volatile unsigned*)counters < level * gridDim.x) {}
      __threadfence();
      shared = *(volatile unsigned*)added;
    }
    __syncthreads();
    begin = end, end += shared;
  }
}
"""


@functools.cache
def search_kernel() -> Any:
    """Returns the compiled search."""
    import cupy

    return cupy.RawKernel(SEARCH, "search")


def search(graph: Any, source: Any) -> Any:
    """Returns the levels of a breadth-first search in one launch, or -1."""
    import cupy

    n = graph.shape[0]
    levels, queue = cupy.full(n, -1, cupy.int32), cupy.empty(n, cupy.int32)
    counters = cupy.zeros(128, cupy.uint32)
    levels.put(source, 0)
    queue[:1] = source
    # Few blocks suit a small graph. All are resident on any card that runs this.
    blocks = max(1, min(32, int(n**0.5) // 64))
    arguments = (graph.indptr, graph.indices, levels, queue, counters)
    search_kernel()((blocks,), (1024,), arguments)
    return levels


WORK: dict[str, Callable[..., Any]] = {
    "row_means": row_means,
    "nearest_1": nearest,
    "nearest_16": nearest_16,
    "product": torch.matmul,
    "gram": gram,
    "sddmm": sddmm,
    "subgraph": subgraph,
    "search": search,
}


def serve(request: Request) -> int:
    """Writes the result as float32 and returns the median time in nanoseconds."""
    # TF32 is inexact, but the fastest way to the nearest.
    tf32 = request.work.startswith("nearest")
    torch.set_float32_matmul_precision("high" if tf32 else "highest")
    work, operands = WORK[request.work], operands_of(request)
    result = work(*operands)
    times = []
    for _ in range(request.runs):
        torch.cuda.synchronize()
        start = time.perf_counter_ns()
        result = work(*operands)
        torch.cuda.synchronize()
        times.append(time.perf_counter_ns() - start)
    kept = result[:: request.stride]
    on_host = kept.float().cpu().numpy() if torch.is_tensor(kept) else kept.get()
    on_host.astype("float32").tofile(request.output)
    return statistics.median_high(times)


def main() -> None:
    """Answers requests until the input ends."""
    torch.zeros(1, device="cuda")
    print(json.dumps(torch.__version__), flush=True)
    for line in sys.stdin:
        try:
            reply = json.dumps({"median": serve(Request(**json.loads(line)))})
        except Exception:  # noqa: BLE001 (any failure costs one row, which reports it)
            reply = json.dumps({"failure": traceback.format_exc(limit=-2)})
        torch.cuda.empty_cache()
        print(reply, flush=True)


if __name__ == "__main__":
    main()

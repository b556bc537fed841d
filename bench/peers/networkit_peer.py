"""Times NetworKit's Leiden. Arguments: vertices, threads, runs. Standard input: the edges' two ends, as int32.

Prints the median time and that run's communities as JSON.
"""

import json
import sys
import time

import networkit
import numpy


def main() -> None:
    vertices, threads, runs = map(int, sys.argv[1:])
    networkit.setNumberOfThreads(threads)
    ends = numpy.frombuffer(sys.stdin.buffer.read(), dtype=numpy.int32).astype(numpy.uint64)
    graph = networkit.Graph(vertices)
    graph.addEdges((ends[0::2].copy(), ends[1::2].copy()))
    results: list[tuple[float, list[int]]] = []
    for _ in range(runs):
        start = time.perf_counter()
        leiden = networkit.community.ParallelLeiden(graph)
        leiden.run()
        elapsed = time.perf_counter() - start
        partition = leiden.getPartition()
        partition.compact()
        results.append((elapsed, partition.getVector()))
    seconds, communities = sorted(results)[runs // 2]
    json.dump({"Milliseconds": seconds * 1000, "Communities": communities}, sys.stdout)


main()

package main

import (
	"cmp"
	"io"

	"github.com/warpblas/warpblas/cluster"
	"github.com/warpblas/warpblas/cuda"
	"github.com/warpblas/warpblas/internal/cluster/comm"
	"github.com/warpblas/warpblas/internal/engine"
)

// joinCluster makes this process one of its job, of which only the first speaks.
func (a *app) joinCluster(s *settings) (err error) {
	if a.cluster, err = cluster.Open(); err != nil {
		return err
	}
	if a.cluster.Rank() > 0 {
		a.stdout, a.stderr = io.Discard, io.Discard
	}
	s.read.Cluster, s.read.Threads = a.cluster, cmp.Or(s.read.Threads, engine.JobOf(a.cluster).Threads)
	return nil
}

// comm returns nil for a process by itself.
func (a *app) comm() *comm.Comm {
	if a.cluster == nil {
		return nil
	}
	return engine.JobOf(a.cluster).Comm
}

// gpuOrdinal deals a host's GPUs to its processes in turn.
func (a *app) gpuOrdinal() int {
	if a.cluster == nil || a.cluster.LocalRank() == 0 {
		return 0
	}
	return a.cluster.LocalRank() % max(len(cuda.Inspect().GPUs), 1)
}

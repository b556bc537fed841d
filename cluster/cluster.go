// Package cluster runs one program on the many processes of an MPI job, each with a GPU or without. Open a cluster,
// hand it to the engine, and start the program under mpirun or srun:
//
//	c, err := cluster.Open()
//	if err != nil {
//		log.Fatal(err) // says how to get MPI, if that is missing
//	}
//	defer c.Close()
//	eng := graphblas.NewEngine(graphblas.WithCluster(c))
//	defer eng.Close()
//
// The engine's matrices and vectors are then split among the processes. Every process makes the same calls on them, in the same
// order and one at a time, and gets the same results and errors.
//
// It needs Linux, and Open MPI, MPICH or a library with MPI 5's standard ABI. GPUs exchange their memory by NCCL, or through the host
// if that is missing. Both are found at run time, or named by WARPBLAS_MPI and WARPBLAS_NCCL. docs/cluster.md has the rest.
package cluster

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/warpblas/warpblas/internal/cluster/comm"
	"github.com/warpblas/warpblas/internal/cluster/dist"
	"github.com/warpblas/warpblas/internal/cluster/mpi"
	"github.com/warpblas/warpblas/internal/cluster/nccl"
	"github.com/warpblas/warpblas/internal/engine"
)

// ErrUnavailable means that no MPI library was found.
var ErrUnavailable = mpi.ErrMissing

// Cluster is this process's place in its job, to be given to graphblas.WithCluster. Several engines may use it in turn.
type Cluster struct {
	handle
	world     *mpi.World
	comm      *comm.Comm
	localRank int
	closing   sync.Once
}

type handle = engine.ClusterHandle

var started atomic.Bool

// Open joins the job, which a process can do only once. Without a launcher the job is this process alone.
func Open() (*Cluster, error) {
	if started.Swap(true) {
		return nil, errors.New("cluster: MPI can be started only once in a process")
	}
	world, err := mpi.Open()
	if err != nil {
		started.Store(!errors.Is(err, ErrUnavailable))
		return nil, fmt.Errorf("cluster: %w", err)
	}
	c := &Cluster{world: world, comm: comm.New(world, world.Rank, world.Size)}
	threads, err := c.meetNeighbours()
	if err != nil {
		return nil, errors.Join(fmt.Errorf("cluster: %w", err), c.Close())
	}
	job := engine.Job{Threads: threads}
	if world.Size > 1 { // a process by itself has nothing to split
		job.Comm, c.comm.Threads = c.comm, threads
		job.NewExecutor = func(local *engine.Engine) engine.Executor { return dist.New(c.comm, local, findNCCL) }
	}
	c.handle = engine.NewClusterHandle(&job)
	return c, nil
}

func findNCCL() (dist.DeviceLibrary, error) {
	library, err := nccl.Find()
	if library == nil {
		return nil, err
	}
	return library, nil
}

// meetNeighbours finds the other processes on this host, and returns this one's share of the cores that it may use.
func (c *Cluster) meetNeighbours() (threads int, err error) {
	type place struct{ Host, Cores string }
	host, err := os.Hostname()
	if err != nil {
		return 0, c.comm.Agree(err)
	}
	status, _ := os.ReadFile("/proc/self/status") // without it, all are taken to share all cores
	own := place{host, string(regexp.MustCompile(`Cpus_allowed:.*`).Find(status))}
	all, err := comm.Gather(c.comm, "Open", own)
	if err != nil {
		return 0, err
	}
	sharers := 0
	for p, other := range all {
		if other.Host == own.Host && p < c.Rank() {
			c.localRank++
		}
		if other == own {
			sharers++
		}
	}
	return max(min(runtime.GOMAXPROCS(0), runtime.NumCPU()/sharers), 1), nil
}

// Rank returns this process's number, from 0. A program prints where it is 0.
func (c *Cluster) Rank() int { return c.world.Rank }

// Size returns the number of processes.
func (c *Cluster) Size() int { return c.world.Size }

// LocalRank returns this process's number among those on its host, which suits cuda.Open.
func (c *Cluster) LocalRank() int { return c.localRank }

// Close waits for the other processes to close too, and fails any other call that they make meanwhile. Close the engines first.
// If MPI or NCCL has failed, or a call is still under way, it ends the whole job with a failure. A second call does nothing.
func (c *Cluster) Close() (err error) {
	c.closing.Do(func() {
		var orderly bool
		if orderly, err = c.comm.Leave(fmt.Errorf("%w: the cluster was closed", engine.ErrClosed)); orderly {
			err = errors.Join(err, c.world.Close())
		} else {
			err = errors.Join(err, c.world.Abort())
		}
	})
	return err
}

package graphio

import (
	"archive/tar"
	"bytes"
	"context"
	"flag"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	gb "github.com/warpblas/warpblas/graphblas"
	"github.com/warpblas/warpblas/graphio/internal/generate"
	"github.com/warpblas/warpblas/internal/host/parallel"
)

var cancelScale = flag.Int("cancel", 0, "time the cancellation of every stage on a Kronecker graph of this scale, such as 21")

// watched is a context that ends at its nth check, or never if n is 0, and times the gaps between checks.
type watched struct {
	context.Context
	cancel func()

	mu         sync.Mutex
	n, checks  int
	last       time.Time
	longest    time.Duration
	afterwards []byte // the stack at the end of the longest gap
}

func watch(t *testing.T, n int) *watched {
	ctx, cancel := context.WithCancel(t.Context())
	return &watched{Context: ctx, cancel: cancel, n: n, last: time.Now()}
}

func (w *watched) Err() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if gap := time.Since(w.last); gap > w.longest {
		w.longest, w.afterwards = gap, debug.Stack()
	}
	if w.checks, w.last = w.checks+1, time.Now(); w.checks == w.n {
		w.cancel()
	}
	return w.Context.Err()
}

type stage struct {
	name string
	run  func(context.Context) error
}

// stages returns a write and a load for each kind of file, and the loads that take other paths.
func stages(t *testing.T, scale, threads int) []stage {
	eng, folder, generated := gb.NewEngine(gb.WithThreads(threads)), t.TempDir(), fmt.Sprint("kron:", scale)
	t.Cleanup(func() { require.NoError(t, eng.Close()) })
	load := func(name string, opts Options) stage {
		opts.Threads = threads
		return stage{fmt.Sprintf("load %s, undirected %v", filepath.Base(name), opts.Undirected), func(ctx context.Context) error {
			_, err := Load[float32](ctx, eng, name, opts)
			return err
		}}
	}
	names := tempFile(t, "names.txt", namedEdges(t, scale))
	g, err := Load[float64](t.Context(), eng, names, Options{})
	require.NoError(t, err)
	list := []stage{load(generated, Options{}), load(names, Options{}), load(names, Options{Undirected: true})}
	for _, name := range []string{"g.csv.gz", "g.mtx.zst", "g.grb"} {
		path := filepath.Join(folder, name)
		list = append(list, stage{"save " + name, func(ctx context.Context) error {
			return Save(ctx, path, g, WriteOptions{Threads: threads, Warn: func(string) {}})
		}}, load(path, Options{Undirected: true}))
	}
	return list
}

// namedEdges lists edges between names, with repeats that agree in weight.
func namedEdges(t *testing.T, scale int) string {
	spec := generate.Spec{Family: "kron", Size: scale}
	rows, cols, err := spec.Edges(parallel.New(t.Context(), 0), nil)
	require.NoError(t, err)
	var text []byte
	for k, row := range rows {
		text = strconv.AppendUint(append(text, 'v'), uint64(row), 10)
		text = strconv.AppendUint(append(text, " a_longer_vertex_"...), uint64(cols[k]), 10)
		text = append(text, ' ', '1'+byte(row%9), '\n')
	}
	return string(text)
}

// withinASecond waits for a condition. It counts its sleeps, so a pause of the whole machine costs only one.
func withinASecond(condition func() bool) bool {
	for range 200 {
		if condition() {
			return true
		}
		time.Sleep(5 * time.Millisecond)
	}
	return false
}

// requireGoroutines waits for the number of goroutines to fall to what it was.
func requireGoroutines(t *testing.T, before int) {
	if !withinASecond(func() bool { return runtime.NumGoroutine() <= before }) {
		stacks := make([]byte, 1<<16)
		t.Fatalf("goroutines are left behind:\n%s", stacks[:runtime.Stack(stacks, true)])
	}
}

func TestEveryStageCanBeCancelled(t *testing.T) {
	const scale, threads, places = 12, 3, 12
	for _, s := range stages(t, scale, threads) {
		t.Run(s.name, func(t *testing.T) {
			before, whole := runtime.NumGoroutine(), watch(t, 0)
			require.NoError(t, s.run(whole))
			for n := 1; n < whole.checks; n += whole.checks/places + 1 {
				ctx := watch(t, n)
				if err := s.run(ctx); ctx.checks >= n { // the count varies with the threads' timing
					require.ErrorIs(t, err, context.Canceled, "at check %d of %d", n, whole.checks)
					require.NotContains(t, err.Error(), "damaged")
				}
			}
			requireGoroutines(t, before)
		})
	}
}

// On one thread, the longest gap between two checks is the longest that a cancellation can wait.
func TestNoStageGoesLongUnchecked(t *testing.T) {
	if *cancelScale == 0 {
		t.Skip("only a large graph can fail it; pass -cancel 21")
	}
	for _, s := range stages(t, *cancelScale, 1) {
		t.Run(s.name, func(t *testing.T) {
			ctx, start := watch(t, 0), time.Now()
			require.NoError(t, s.run(ctx))
			require.NoError(t, ctx.Err())
			t.Logf("%v, with at most %v between checks, before\n%s", time.Since(start), ctx.longest, ctx.afterwards)
			assert.Less(t, ctx.longest, 500*time.Millisecond)
		})
	}
}

// requireStops fails unless a deadline ends a run that would otherwise go on for long or for ever.
func requireStops(t *testing.T, run func(context.Context) error) {
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	done := make(chan error, 1)
	go func() { done <- run(ctx) }()
	require.True(t, withinASecond(func() bool { return len(done) > 0 }), "it went on after its context had ended")
	require.ErrorIs(t, <-done, context.DeadlineExceeded)
}

func readFrom(r io.Reader) func(context.Context) error {
	return func(ctx context.Context) error {
		_, err := Read(ctx, r, "stream", Options{})
		return err
	}
}

func TestBlockedStreamsAreCancelled(t *testing.T) {
	g, err := Load[float64](t.Context(), newEngine(t), "kron:8", Options{})
	require.NoError(t, err)
	writeTo := func(w io.Writer) func(context.Context) error {
		return func(ctx context.Context) error { return Write(ctx, w, g, WriteOptions{Format: CSV}) }
	}
	before := runtime.NumGoroutine()

	// A connection takes a deadline, so nothing is left although it stays open.
	near, far := net.Pipe()
	go func() { _, _ = far.Write(bytes.Repeat([]byte("1 2\n"), 1<<18)) }()
	requireStops(t, readFrom(near))
	requireStops(t, writeTo(near))
	require.NoError(t, far.SetWriteDeadline(time.Now()))
	requireGoroutines(t, before)
	require.NoError(t, near.Close())

	r, idle := io.Pipe()
	requireStops(t, readFrom(r))
	full, w := io.Pipe()
	requireStops(t, writeTo(w))
	require.NoError(t, idle.Close())
	require.NoError(t, full.Close())
	requireGoroutines(t, before)
}

// Packed twice, 64 GiB of an archive's unwanted member are passed over with hardly a read of the file.
func TestUnpackingIsCancelled(t *testing.T) {
	packer, err := zstd.NewWriter(nil)
	require.NoError(t, err)
	var header bytes.Buffer
	require.NoError(t, tar.NewWriter(&header).WriteHeader(&tar.Header{Name: "notes", Size: 1 << 40, Format: tar.FormatGNU}))
	zeros := bytes.Repeat(packer.EncodeAll(make([]byte, 1<<24), nil), 1<<12)
	twice := packer.EncodeAll(append(packer.EncodeAll(header.Bytes(), nil), zeros...), nil)
	requireStops(t, readFrom(bytes.NewReader(twice)))
}

func TestCancelledSaveLeavesNoFile(t *testing.T) {
	g, err := Load[float64](t.Context(), newEngine(t), "kron:8", Options{})
	require.NoError(t, err)
	for _, name := range []string{"g.csv", "g.csv.gz", "g.csv.zst", "g.csv.bz2"} {
		before, folder := runtime.NumGoroutine(), t.TempDir()
		for n := 1; Save(watch(t, n), filepath.Join(folder, name), g, WriteOptions{}) != nil; n++ {
			left, err := os.ReadDir(folder)
			require.NoError(t, err)
			require.Empty(t, left)
		}
		requireGoroutines(t, before)
	}
}

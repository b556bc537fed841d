package graphio

import (
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warpblas/warpblas/graphio/internal/generate"
	"github.com/warpblas/warpblas/internal/fileio/output"
	"github.com/warpblas/warpblas/internal/host/parallel"
)

var (
	speedEdges = flag.Int("edges", 0, "run TestLoadSpeed on files of this many edges, such as 60000000")
	speedFile  = flag.String("load", "", "the file that TestLoadSpeed's child process loads")
	speedBoth  = flag.Bool("undirected", false, "make that child load it as undirected")
)

// cost is what one load took.
type cost struct {
	readCPU, readWall, buildCPU, buildWall float64
	peakBytes, entries                     int
}

// TestLoadSpeed loads Kronecker edges in random order, with their repeats, and then
// the first tenth of them. Each load has a process to itself, so the peak is its own.
func TestLoadSpeed(t *testing.T) {
	if *speedFile != "" {
		loadAndReport(t)
		return
	}
	if *speedEdges == 0 {
		t.Skip("it writes and loads gigabytes; pass -edges 60000000")
	}
	spec := generate.Spec{Family: "kron", Size: 1}
	for spec.Draws() < *speedEdges {
		spec.Size++
	}
	pool := parallel.New(t.Context(), 0)
	rows, cols, err := spec.Edges(pool, nil)
	require.NoError(t, err)
	weights, err := spec.Weights(pool, rows, cols)
	require.NoError(t, err)
	ends := func(text []byte, k int, prefix string, stretch uint64, delimiter byte) []byte {
		text = append(strconv.AppendUint(append(text, prefix...), uint64(rows[k])*stretch, 10), delimiter)
		return strconv.AppendUint(append(text, prefix...), uint64(cols[k])*stretch, 10)
	}
	plain := func(text []byte, k int) []byte { return ends(text, k, "", 1, '\t') }
	weighted := func(text []byte, k int) []byte {
		return output.Float(append(plain(text, k), '\t'), float64(weights[k])/8, 64)
	}
	for _, form := range []struct {
		name string
		// Hashed labels cost by their number, which a tenth of the edges hardly lowers.
		undirected, hashed bool
		row                output.Cell
	}{
		{"plain", false, false, plain},
		{"undirected", true, false, plain},
		{"weighted", false, false, weighted},
		{"weighted-undirected", true, false, weighted},
		{"long-ids", false, true, func(text []byte, k int) []byte { return ends(text, k, "", 1e11+3, ' ') }},
		{"names", false, true, func(text []byte, k int) []byte { return ends(text, k, "user_", 1, ',') }},
	} {
		t.Run(form.name, func(t *testing.T) {
			var costs []cost
			var speeds []float64
			for _, edges := range []int{*speedEdges, *speedEdges / 10} {
				c, bytes := timeLoad(t, edges, form.row, form.undirected)
				speed, perEdge := float64(bytes)/1e6/c.readCPU, float64(c.peakBytes)/float64(edges)
				t.Logf("%d edges, %d MB, %d threads: read %.2f s (%.2f s of CPU, %.0f MB/s a core), build %.2f s (%.2f s of CPU), peak %d MB (%.1f bytes an edge)",
					edges, bytes/1e6, runtime.GOMAXPROCS(0), c.readWall, c.readCPU, speed, c.buildWall, c.buildCPU, c.peakBytes/1e6, perEdge)
				costs, speeds = append(costs, c), append(speeds, speed)
			}
			assert.Less(t, costs[0].peakBytes / *speedEdges, 32, "bytes an edge")
			assert.Greater(t, speeds[0], 150.0, "MB/s a core")
			if form.hashed {
				return
			}
			// A tenth of the edges still touches half of the vertices.
			assert.InDelta(t, 0.125, costs[1].readCPU/costs[0].readCPU, 0.075, "share of the time")
			assert.InDelta(t, 0.125, float64(costs[1].peakBytes)/float64(costs[0].peakBytes), 0.075, "share of the memory")
		})
	}
}

func timeLoad(t *testing.T, edges int, row output.Cell, undirected bool) (c cost, bytes int64) {
	name := filepath.Join(t.TempDir(), "edges.txt")
	file, err := os.Create(name)
	require.NoError(t, err)
	require.NoError(t, output.Rows(parallel.New(t.Context(), 0), file, "", edges, func(text []byte, lo, hi int) []byte {
		for k := lo; k < hi; k++ {
			text = append(row(text, k), '\n')
		}
		return text
	}))
	bytes, err = file.Seek(0, io.SeekCurrent)
	require.NoError(t, err)
	require.NoError(t, file.Close())
	report, err := exec.CommandContext(t.Context(), os.Args[0], "-test.run=TestLoadSpeed", "-load", name, fmt.Sprint("-undirected=", undirected)).CombinedOutput()
	require.NoError(t, err, "%s", report)
	_, err = fmt.Sscan(string(report), &c.readCPU, &c.readWall, &c.buildCPU, &c.buildWall, &c.peakBytes, &c.entries)
	require.NoError(t, err, "%s", report)
	require.Greater(t, c.entries, edges/2, "most edges are distinct")
	return c, bytes
}

func loadAndReport(t *testing.T) {
	start := time.Now()
	clocks := func() (cpu, wall float64) {
		var usage syscall.Rusage
		require.NoError(t, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
		return float64(usage.Utime.Nano()+usage.Stime.Nano()) / 1e9, time.Since(start).Seconds()
	}
	contents, err := Open(t.Context(), *speedFile, Options{Undirected: *speedBoth})
	require.NoError(t, err)
	readCPU, readWall := clocks()
	g, err := BuildGraph[float64](t.Context(), newEngine(t), contents)
	require.NoError(t, err)
	cpu, wall := clocks()
	// Rusage's peak would include the parent's, which a child inherits.
	status, err := os.ReadFile("/proc/self/status")
	require.NoError(t, err)
	kibibytes, err := strconv.Atoi(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)[1]))
	require.NoError(t, err)
	fmt.Println(readCPU, readWall, cpu-readCPU, wall-readWall, kibibytes<<10, g.Matrix.NVals())
}

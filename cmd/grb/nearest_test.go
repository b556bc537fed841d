package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warpblas/warpblas/cuda"
	gb "github.com/warpblas/warpblas/graphblas"
	"github.com/warpblas/warpblas/graphio"
	"github.com/warpblas/warpblas/internal/gpu/diskcache"
	"github.com/warpblas/warpblas/internal/testing/gputest"
	"github.com/warpblas/warpblas/internal/testing/verify"
)

// pairs runs grb nearest under --check, and returns its rows as "point centre distance; ...".
func pairs(t *testing.T, stdin string, args ...string) (rows, stderr string) {
	got := grb(t, stdin, append([]string{"nearest", "--check"}, args...)...)
	require.Zero(t, got.status, got.stderr)
	require.Contains(t, got.stderr, "check passed")
	body, found := strings.CutPrefix(got.stdout, "point\tcentre\tdistance\n")
	require.True(t, found, got.stdout)
	return strings.NewReplacer("\t", " ", "\n", "; ").Replace(strings.TrimSpace(body)), got.stderr
}

func TestNearest(t *testing.T) {
	points := file(t, "p.csv", "name,x,y\nq,0,-2\np,3,0\n")
	centres := file(t, "c.txt", "3 4\n0 -2\n3 -4\n6 0\n")
	for flags, want := range map[string]string{
		"":                                     "p 4 3; q 2 0",
		"--metric sqeuclidean --k 9":           "p 4 9; p 2 13; p 1 16; p 3 16; q 2 0; q 3 13; q 4 40; q 1 45",
		"--metric squared-l2 --k 3":            "p 4 9; p 2 13; p 1 16; q 2 0; q 3 13; q 4 40",
		"--metric squared-l2 --k 2 --top 3":    "q 2 0; p 4 9; p 2 13",
		"--metric cosine --k 2":                "p 4 0; p 1 0.4; q 2 0; q 3 0.19999999999999996",
		"--metric dot --k 2":                   "p 4 18; p 1 9; q 3 8; q 2 4",
		"--metric inner-product --k 3 --top 3": "p 4 18; p 1 9; p 3 9",
	} {
		got, stderr := pairs(t, "", append(strings.Fields(flags), points, centres)...)
		assert.Equal(t, want, got, flags)
		assert.NotContains(t, stderr, "warning")
	}
}

func TestNearestWithinOneSet(t *testing.T) {
	defer func(entries int) { checkBlockEntries = entries }(checkBlockEntries)
	checkBlockEntries = 3
	got, _ := pairs(t, "a 5\nb 5\nc 9\nd 5\ne 8\n", "-", "-", "--exclude-self")
	assert.Equal(t, "a b 0; b a 0; c e 1; d a 0; e c 1", got)
	got, _ = pairs(t, "", "grid:2", "grid:2", "--exclude-self", "--unweighted")
	assert.Equal(t, "0 3 0; 1 2 0; 2 1 0; 3 0 0", got)
}

func TestNearestWarnsOfAPointWithoutNeighbours(t *testing.T) {
	got, stderr := pairs(t, "a 1\nb nan\n", "-", file(t, "c.txt", "nan\n4\n"))
	assert.Equal(t, "a 2 3", got)
	assert.Contains(t, stderr, `warning: no neighbour for 1 of the 2 points, such as "b"`)
}

// float32Market writes a Matrix Market file that declares float32. values run row by row.
func float32Market(t *testing.T, width int, values ...float32) string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s\n%d %d %d\n", "%%MatrixMarket matrix coordinate real general\n%%GraphBLAS type float", len(values)/width, width, len(values))
	for k, value := range values {
		fmt.Fprintln(&text, k/width+1, k%width+1, value)
	}
	return file(t, "m.mtx", text.String())
}

func TestNearestIsExactOnFloat32CityCoordinates(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	places := make([]float32, 2*(500+200))
	for k := range places {
		places[k] = 48.8 + 0.2*random.Float32()
	}
	points, centres := places[:2*500], places[2*500:]
	var want []string
	for p := 0; p < len(points); p += 2 {
		best, least := 0, math.Inf(1)
		for c := 0; c < len(centres); c += 2 {
			x, y := float64(points[p])-float64(centres[c]), float64(points[p+1])-float64(centres[c+1])
			if d := math.Sqrt(x*x + y*y); d < least {
				best, least = c, d
			}
		}
		want = append(want, fmt.Sprint(p/2+1, best/2+1, float32(least)))
	}
	rows, _ := pairs(t, "", float32Market(t, 2, points...), float32Market(t, 2, centres...))
	var got []string
	for row := range strings.SplitSeq(rows, "; ") {
		cells := strings.Fields(row)
		distance, err := strconv.ParseFloat(cells[2], 32)
		require.NoError(t, err)
		got = append(got, fmt.Sprintf("%s %s %v", cells[0], cells[1], float32(distance)))
	}
	assert.Equal(t, want, got)
}

func TestNearestIsInFloat32OnlyIfBothFilesAre(t *testing.T) {
	tenth := float32Market(t, 1, 0.1)
	got, _ := pairs(t, "", tenth, float32Market(t, 1, 0))
	assert.Equal(t, "1 1 0.1", got)
	got, _ = pairs(t, "0\n", tenth, "-")
	assert.Equal(t, "1 1 0.10000000149011612", got)
	got, _ = pairs(t, "1700000009\n1700000001\n", float32Market(t, 1, 1.7e9), "-")
	assert.Equal(t, "1 2 1", got)
}

func TestNearestRefuses(t *testing.T) {
	two, three, named := file(t, "two.csv", "5,2\n"), file(t, "three.csv", "5,2,3\n"), file(t, "named.csv", "a,5,2\nb,1,1\n")
	for _, c := range []struct {
		status  int
		message string
		args    []string
	}{
		{exitUsage, "POINTS and CENTRES", []string{two}},
		{exitUsage, "--k must be at least 1", []string{two, two, "--k", "0"}},
		{exitUsage, "replace the input .*three.csv", []string{two, three, "-o", three}},
		{exitUsage, "replace the input .*two.csv", []string{two, three, "-o", two}},
		{exitFailure, "two.csv have 2 coordinates, but the centres in .*three.csv have 3", []string{two, three}},
		{exitFailure, "two.csv has 1 and .*named.csv has 2", []string{two, named, "--exclude-self"}},
		{exitFailure, `has "1" where .*named.csv has "a"`, []string{file(t, "p.csv", "5,2\n1,1\n"), named, "--exclude-self"}},
		{exitFailure, "no centre", []string{two, two, "--exclude-self"}},
		{exitFailure, "c.csv: line 2: column 2", []string{two, file(t, "c.csv", "5,2\n3,x\n")}},
		{exitFailure, "too many", []string{two, file(t, "c.mtx", "%%MatrixMarket matrix coordinate real general\n1000000000000000 2 0\n")}},
	} {
		got := grb(t, "", append([]string{"nearest"}, c.args...)...)
		assert.Equal(t, result{c.status, "", got.stderr}, got, c.args)
		assert.Regexp(t, c.message, got.stderr)
	}
	kept, err := os.ReadFile(three)
	require.NoError(t, err)
	assert.Equal(t, "5,2,3\n", string(kept))
}

func TestNearestCheckFindsAWrongResult(t *testing.T) {
	eng := gb.NewEngine()
	defer func() { require.NoError(t, eng.Close()) }()
	contents, err := graphio.Read(t.Context(), strings.NewReader("5\n9\n"), "p", graphio.Options{Dense: true})
	require.NoError(t, err)
	x, err := graphio.BuildMatrix[float64](t.Context(), eng, contents)
	require.NoError(t, err)
	for message, n := range map[string]neighbours[float64]{
		`"2" has the neighbour "1"`: {offsets: []int{0, 1, 2}, centres: []int{0, 0}, distances: []float64{0, 16}},
		`"2" is at 1e-300`:          {offsets: []int{0, 1, 2}, centres: []int{0, 1}, distances: []float64{0, 1e-300}},
		`"2" has 0 neighbours`:      {offsets: []int{0, 1, 1}, centres: []int{0}, distances: []float64{0}},
	} {
		n.k, n.pointLabels, n.centreLabels = 1, contents.RowLabels(), contents.RowLabels()
		_, err := n.check(t.Context(), x, x)
		require.ErrorIs(t, err, verify.ErrMismatch)
		assert.ErrorContains(t, err, message)
	}
}

func TestNearestWeighsAllItsProducts(t *testing.T) {
	t.Setenv(diskcache.Variable, t.TempDir()+"/kernels")
	triesGPU := func(points, centres, width int) (tried bool) {
		open := func(int) (*cuda.Device, error) {
			tried = true
			return nil, cuda.ErrUnavailable
		}
		r := &run{app: &app{openGPU: open}, settings: &settings{}, ctx: t.Context(), workPerEntry: workPerCentre * float64(centres), bar: &progressBar{}}
		r.read.Threads = 1
		_, err := r.startGPUIfItGains(points * width)
		assert.NoError(t, err)
		return tried
	}
	assert.Equal(t, []bool{false, true}, []bool{triesGPU(1<<20, 16, 128), triesGPU(1<<16, 1<<16, 64)})
}

func TestNearestOnAGPU(t *testing.T) {
	device := gputest.Open(t)
	var stdout, stderr strings.Builder
	a := &app{stdout: &stdout, stderr: &stderr, openGPU: func(int) (*cuda.Device, error) { return device, nil }}
	args := []string{"nearest", file(t, "p.csv", "q,0,-2\np,3,0\n"), float32Market(t, 2, 0, -2, 6, 0), "--device", "gpu", "--check"}
	require.Zero(t, a.execute(t.Context(), args), &stderr)
	assert.Equal(t, "point\tcentre\tdistance\np\t2\t3\nq\t1\t0\n", stdout.String())
}

func TestCentresFollowThePointsToAnotherEngine(t *testing.T) {
	from, to := gb.NewEngine(), gb.NewEngine()
	m, err := gb.FullMatrix(from, 1, 2, []float32{3, 4})
	require.NoError(t, err)
	moved, err := onEngine(to, m)
	require.NoError(t, err)
	require.NoError(t, from.Close())
	_, _, values, err := moved.Tuples()
	require.NoError(t, err)
	assert.Equal(t, []float32{3, 4}, values)
	assert.Same(t, to, moved.Engine())
	require.NoError(t, to.Close())
}

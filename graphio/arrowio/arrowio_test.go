package arrowio_test

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warpblas/warpblas/cluster"
	gb "github.com/warpblas/warpblas/graphblas"
	"github.com/warpblas/warpblas/graphio"
	"github.com/warpblas/warpblas/graphio/arrowio"
	"github.com/warpblas/warpblas/internal/cluster/comm"
	"github.com/warpblas/warpblas/internal/engine"
	"github.com/warpblas/warpblas/internal/testing/mpitest"
	sr "github.com/warpblas/warpblas/semiring"
)

func Example() {
	ctx, eng := context.Background(), gb.NewEngine()
	schema := arrow.NewSchema([]arrow.Field{{Name: "from", Type: arrow.BinaryTypes.String}, {Name: "to", Type: arrow.BinaryTypes.String}}, nil)
	rows := array.NewJSONReader(strings.NewReader(`{"from": "bo", "to": "ann"} {"from": "bo", "to": "cy"} {"from": "cy", "to": "ann"}`), schema, array.WithAllocator(memory.DefaultAllocator))
	g, err := arrowio.FromRecords[int](ctx, eng, rows, graphio.Options{})
	if err != nil {
		log.Fatal(err)
	}
	sent := gb.NewVector[int](eng, g.Labels.Len())
	if err := sent.Set(gb.ReduceRows(sr.Sum, g.Matrix)); err != nil {
		log.Fatal(err)
	}
	record, err := arrowio.Record(ctx, g.Labels, graphio.ValueColumn("sent", sent))
	if err != nil {
		log.Fatal(err)
	}
	defer record.Release()
	fmt.Println(record.Column(0), record.Column(1))
	// Output: ["bo" "cy"] [2 1]
}

func text(t *testing.T, g *graphio.Graph[float32]) string {
	var out strings.Builder
	require.NoError(t, graphio.Write(t.Context(), &out, g, graphio.WriteOptions{Format: graphio.TSV}))
	return out.String()
}

// roundTrip takes a graph of two chunks, and one of names.
func roundTrip(t *testing.T, eng *gb.Engine, folder string) {
	large, err := graphio.Load[float32](t.Context(), eng, "grid:370", graphio.Options{})
	require.NoError(t, err)
	named, err := graphio.FromEdges(t.Context(), eng, []string{"1", "a\tb"}, []string{"01", "é"}, []float32{0.1, -2}, graphio.Options{})
	require.NoError(t, err)
	empty, err := graphio.FromEdges(t.Context(), eng, []int{}, []int{}, []float32{}, graphio.Options{})
	require.NoError(t, err)
	for _, g := range []*graphio.Graph[float32]{large, named, empty} {
		for _, name := range []string{"g.parquet", "g.arrow", "g.parquet.zst"} {
			name = filepath.Join(folder, name)
			require.NoError(t, graphio.Save(t.Context(), name, g, graphio.WriteOptions{}))
			back, err := graphio.Load[float32](t.Context(), eng, name, graphio.Options{})
			require.NoError(t, err)
			assert.True(t, text(t, g) == text(t, back), name)
			assert.Equal(t, g.Labels.Integers(), back.Labels.Integers(), name)
		}
	}
}

func TestRoundTrip(t *testing.T) { roundTrip(t, gb.NewEngine(), t.TempDir()) }

func TestCluster(t *testing.T) {
	mpitest.Run(t, []int{3}, func(t *testing.T, c *cluster.Cluster) {
		eng := gb.NewEngine(gb.WithCluster(c))
		folders, err := comm.Gather(engine.JobOf(c).Comm, "Folder", t.TempDir())
		require.NoError(t, err)
		roundTrip(t, eng, folders[0])
	})
}

func TestDamageIsAnErrorAndNoCrash(t *testing.T) {
	g, err := graphio.FromEdges(t.Context(), gb.NewEngine(), []string{"a", "bb", "c"}, []string{"bb", "c", "d"}, []float32{1, 2, 3}, graphio.Options{})
	require.NoError(t, err)
	for _, format := range []graphio.Format{graphio.Parquet, graphio.Arrow} {
		var file bytes.Buffer
		require.NoError(t, graphio.Write(t.Context(), &file, g, graphio.WriteOptions{Format: format}))
		random, refused := rand.New(rand.NewPCG(1, 0)), 0
		for at := range file.Len() {
			_, err := graphio.Read(t.Context(), bytes.NewReader(file.Bytes()[:at]), "cut", graphio.Options{Format: format})
			require.ErrorContains(t, err, "cut: ")
			damaged := bytes.Clone(file.Bytes())
			damaged[at] = []byte{0xff, 0x7f, byte(random.Uint32())}[at%3]
			if _, err = graphio.Read(t.Context(), bytes.NewReader(damaged), "damaged", graphio.Options{}); err != nil {
				refused++
				require.ErrorContains(t, err, "damaged: ")
			}
		}
		assert.Greater(t, refused, file.Len()/10)
	}
}

// BenchmarkRead is without the build, which is the same for all.
func BenchmarkRead(b *testing.B) {
	g, err := graphio.Load[int](b.Context(), gb.NewEngine(), "kron:19", graphio.Options{})
	require.NoError(b, err)
	for _, name := range []string{"g.txt", "g.parquet", "g.arrow"} {
		b.Run(name, func(b *testing.B) {
			name = filepath.Join(b.TempDir(), name)
			require.NoError(b, graphio.Save(b.Context(), name, g, graphio.WriteOptions{}))
			for b.Loop() {
				_, err := graphio.Open(b.Context(), name, graphio.Options{})
				require.NoError(b, err)
			}
			b.ReportMetric(float64(g.Matrix.NVals()*b.N)/b.Elapsed().Seconds()/1e6, "M-edges/s")
		})
	}
}

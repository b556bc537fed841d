package graphio

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warpblas/warpblas/cluster"
	gb "github.com/warpblas/warpblas/graphblas"
	"github.com/warpblas/warpblas/internal/cluster/comm"
	"github.com/warpblas/warpblas/internal/testing/mpitest"
)

// sharedRows are more than the sample that decides a layout, which the shares would otherwise not follow.
const sharedRows = 14_000

type clusterFile struct {
	name, text string
	opts       Options
	// whole says that one process must read it.
	whole bool
}

func clusterFiles(t *testing.T) []clusterFile {
	rows := func(format string, special map[int]string) string {
		var text strings.Builder
		random := rand.New(rand.NewPCG(1, 2))
		for k := range sharedRows {
			from, to := 1+k/5*3, 1+random.IntN(1800)*5+k%5
			if line, ok := special[k]; ok {
				text.WriteString(line + "\n")
			} else {
				fmt.Fprintf(&text, format+"\n", from, to, 1+(from+to)%7)
			}
		}
		return text.String()
	}
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, err := packer.Write([]byte(rows("a%d b%d %d", nil)))
	require.NoError(t, err)
	require.NoError(t, packer.Close())
	market := func(kind string, entries int) string {
		return fmt.Sprintf("%%%%MatrixMarket matrix coordinate integer %s\n9001 9001 %d\n", kind, entries) + rows("%d %d %d", nil)
	}
	return []clusterFile{
		{name: "numbers.txt", text: rows("%d %d %d", nil)},
		{name: "undirected.txt", text: "\xef\xbb\xbf# comment\r\n" + rows("%d %d %d\r", nil), opts: Options{Undirected: true}},
		{name: "names.csv", text: "source,target,weight\n" + rows("=n%d,%d,%d", map[int]string{13_000: "x,\"y\tz\",2.5"})},
		{name: "stray.txt", text: rows("%d %d %d", map[int]string{13_000: "total 7 1"}) + "5 6 7"},
		{name: "conflict.txt", text: rows("%d %d %d", map[int]string{10: "2 3 4", 13_000: "2 3 5"})},
		{name: "last.txt", text: rows("%d %d %d", map[int]string{10: "2 3 4", 13_000: "2 3 5"}), opts: Options{Duplicates: DuplicatesLast}},
		{name: "repeat.txt", text: rows("%d %d %d", map[int]string{10: "2 3 4", 13_000: "2 3 4"}), opts: Options{Duplicates: DuplicatesError}},
		{name: "bad.txt", text: rows("%d %d %d", map[int]string{9000: "1 2 x", 13_000: "1"})},
		{name: "null.txt", text: rows("%d %d %d", map[int]string{13_000: "NULL 1 1"})},
		{name: "marks.tsv", text: rows("%d\t%d\t%d", map[int]string{9000: "1\t2\t1.5", 13_000: "1\t3\t1,5"})},
		{name: "gephi.csv", text: "Source,Target,Weight,Type\n" + rows("%d,%d,%d,Directed", map[int]string{13_000: "2,3,1,Undirected"})},
		{name: "out.konect", text: fmt.Sprintf("%% sym posweighted\n%% %d 9500 9500\n", sharedRows) + rows("%d %d %d", nil), opts: Options{Duplicates: DuplicatesMax}},
		{name: "sides.txt", text: rows("%d %d %d", nil), opts: Options{Bipartite: true, Where: []string{"3 > 0"}}},
		{name: "lines.jsonl", text: rows(`{"src": "a%d", "dst": %d, "w": %d}`, nil), opts: Options{Duplicates: DuplicatesMean}},
		{name: "general.mtx", text: market("general", sharedRows)},
		{name: "symmetric.mtx", text: market("symmetric", sharedRows)},
		{name: "excess.mtx", text: market("general", 12_000)},
		{name: "short.mtx", text: market("general", sharedRows+1)},
		{name: "roads.gr", text: fmt.Sprintf("p sp 9001 %d\n", sharedRows) + rows("a %d %d %d", nil)},
		{name: "breaks.csv", text: "source,target,weight\n" + rows("\"a"+strings.Repeat("\n", 40)+"%d\",b%d,%d", nil), whole: true},
		{name: "packed.txt.gz", text: packed.String(), whole: true},
		{name: "small.graph", text: "3 2\n2\n1 3\n2\n", whole: true},
		{name: "dense.csv", text: "name,x,y\nb,1,2\na,3,4\n", opts: Options{Dense: true}, whole: true},
		{name: "wide.mtx", text: "%%MatrixMarket matrix coordinate real general\n9000000000 9000000000 1\n8999999999 2 3\n", whole: true},
	}
}

// outcome is a graph's edges, or why there is none, and the warnings.
func outcome(t *testing.T, eng *gb.Engine, name string, opts Options) (g *Graph[float64], text string) {
	opts.Warn = func(message string) { text += message + "\n" }
	g, err := Load[float64](t.Context(), eng, name, opts)
	if err != nil {
		return nil, regexp.MustCompile(` \(in process \d+\)$`).ReplaceAllString(err.Error(), "")
	}
	return g, fmt.Sprint(text, g.Directed, g.Weighted, g.Labels.Len(), edges(g))
}

func TestClusterReadsAndWritesAsOneProcessDoes(t *testing.T) {
	mpitest.Run(t, []int{2, 3}, func(t *testing.T, c *cluster.Cluster) {
		leastShared = 1
		alone, eng := newEngine(t), gb.NewEngine(gb.WithCluster(c))
		folders, err := comm.Gather(commOf(eng), "Folder", t.TempDir())
		require.NoError(t, err)
		own := folders[c.Rank()]
		put := func(name string, data []byte) string {
			if name = filepath.Join(folders[0], name); c.Rank() == 0 {
				require.NoError(t, os.WriteFile(name, data, 0o600))
			}
			require.NoError(t, eng.Agree(nil))
			return name
		}
		compare := func(t *testing.T, name string, opts Options) (lone, split *Graph[float64]) {
			lone, want := outcome(t, alone, name, opts)
			split, got := outcome(t, eng, name, opts)
			require.True(t, want == got, "want %.300s\ngot %.300s", want, got)
			return lone, split
		}
		for _, name := range []string{"kron:13", "urand:3", "planted:9:4", "grid:17", "grid:1", "kron:99", "absent.txt"} {
			compare(t, name, Options{})
		}
		folder := filepath.Join(folders[0], "parts")
		if c.Rank() == 0 {
			partFiles(t, folder, parts)
		}
		require.NoError(t, eng.Agree(nil))
		compare(t, folder, Options{Duplicates: DuplicatesLast})
		for _, f := range clusterFiles(t) {
			t.Run(f.name, func(t *testing.T) {
				name := put(f.name, []byte(f.text))
				if f.opts.Cluster = c; !f.whole {
					if contents, err := Open(t.Context(), name, f.opts); err == nil {
						assert.InDelta(t, sharedRows/c.Size(), len(contents.text.RowOf), sharedRows/10)
						assert.True(t, contents.labels.Own().Len < contents.Rows*3/4 || contents.labels.Split == nil && !contents.labels.Named())
					}
				}
				f.opts.Cluster = nil
				lone, _ := compare(t, name, f.opts)
				if lone == nil || f.opts.Dense {
					return
				}
				split, err := Load[float64](t.Context(), eng, name, f.opts)
				require.NoError(t, err)
				for _, output := range []string{"g.mtx", "g.txt", "g.csv", "g.jsonl", "g.graphml", "g.grb"} {
					if f.name == "wide.mtx" && output == "g.graphml" {
						require.ErrorContains(t, Save(t.Context(), filepath.Join(own, output), lone, WriteOptions{}), "limit")
						continue
					}
					var warnings [2]string
					names := [2]string{filepath.Join(own, "lone"+output), filepath.Join(folders[0], output)}
					for k, g := range []*Graph[float64]{lone, split} {
						warn := func(message string) { warnings[k] += strings.TrimPrefix(message, names[k]) }
						require.NoError(t, Save(t.Context(), names[k], g, WriteOptions{Warn: warn}))
					}
					want, err := os.ReadFile(names[0])
					require.NoError(t, err)
					got, err := os.ReadFile(names[1])
					require.NoError(t, err)
					require.True(t, bytes.Equal(want, got), output)
					require.Equal(t, warnings[0], warnings[1])
					if output == "g.grb" {
						compare(t, names[1], Options{})
						for _, at := range []int{len(got) / 9, len(got) / 2, len(got) - 9} {
							got[at] ^= 1
							_, err = Load[float64](t.Context(), eng, put("damaged.grb", got), Options{})
							require.ErrorContains(t, err, "snapshot")
							got[at] ^= 1
						}
					}
				}
			})
		}
		require.NoError(t, eng.Agree(nil))
	})
}

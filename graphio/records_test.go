package graphio

import (
	"archive/zip"
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/ulikunitz/xz"

	gb "github.com/warpblas/warpblas/graphblas"
)

func TestWhereAndSides(t *testing.T) {
	const ratings = "from,to,weight,time,kind\n1,2,5,2024-01-01,a\n1,2,-1,2024-02-01T10:00:00Z,b b\n2,1,2,,a\n1,2,3,1709251200,\n"
	where := func(conditions ...string) Options { return Options{Where: conditions, Duplicates: DuplicatesSum} }
	checkReadings(t, []reading{
		{name: "sign", file: "g.csv", text: ratings, opts: where("weight>0"), want: "1>2:8 2>1:2"},
		{name: "window", file: "g.csv", text: ratings, opts: where("time >= 2024-02-01", "TIME < 2024-03-01 00:01"), want: "1>2:2"},
		{name: "forms of a time", file: "g.csv", text: "from,to,time\n1,2,2024-01-31\n1,3,2024-01-31 00:00\n1,4,2024-01-31T00:00\n1,5,2024-01-31 00:00:00\n" +
			"1,6,2024-01-31T00:00:00\n1,7,2024-01-31T01:00:00+01:00\n1,8,2024-01-31 00:00:00.000Z\n1,9,2024-01-31 00:00:01\n",
			opts: where("time = 2024-01-31"), want: "1>2 1>3 1>4 1>5 1>6 1>7 1>8"},
		{name: "no such day", file: "g.csv", text: "from,to,time\n1,2,2024-02-30\n", opts: where("time > 2024-01-01"), fault: "neither a number nor a time"},
		{name: "text", file: "g.csv", text: ratings, opts: where("kind != a"), want: "1>2:-1"},
		{name: "quoted", file: "g.csv", text: ratings, opts: where("5 = 'b b'"), want: "1>2:-1"},
		{name: "none", file: "g.csv", text: ratings, opts: where("weight > 9"), warning: "no row meets"},
		{name: "counted", file: "g.txt", text: "# Nodes: 3 Edges: 2\n1 2\n2 3\n", opts: Options{Where: []string{"1 = 2"}}, want: "2>3"},
		{name: "thousands", file: "g.csv", text: "from,to,w\n1,2,\"1,200.5\"\n2,3,1.5\n", opts: where("w > 2"), want: "1>2:1200.5"},
		{name: "decimal comma", file: "g.csv", text: "from;to;w;sum\n1;2;0,5;1.200\n2;3;1,5;1,9\n", opts: where("sum > 2"), want: "1>2:0.5"},
		{name: "no column", file: "g.csv", text: ratings, opts: where("age > 1"), fault: `no column "age".*"kind"`},
		{name: "no number", file: "g.csv", text: ratings, opts: where("kind > 1"), fault: `line 2: "a" is neither`},
		{name: "milliseconds", file: "g.csv", text: "from,to,time\n1,2,1709251200000\n", opts: where("time > 2024-01-01"), fault: "no time in seconds"},
		{name: "matrix", file: "g.mtx", text: market("coordinate pattern general") + "1 1 0\n", opts: where("1 = 1"), fault: "no table"},
		{name: "mean", file: "g.txt", text: "1 2 1\n2 1 4\n2 3 7\n", opts: Options{Duplicates: DuplicatesMean, Undirected: true}, want: "1>2:2.5 2>1:2.5 2>3:7 3>2:7"},
		{name: "count", file: "g.csv", text: ratings, opts: Options{Duplicates: DuplicatesCount}, want: "1>2:3 2>1:1"},
		{name: "count of a pattern", file: "g.txt", text: "1 2\n1 2\n", opts: Options{Duplicates: DuplicatesCount}, want: "1>2:2"},
		{name: "sides", file: "g.txt", text: "1 1\n1 x\n", opts: Options{Bipartite: true}, want: "left:1>right:1 left:1>right:x"},
	})
	require.ErrorContains(t, where("weight > 1 and weight < 4").Validate(), "repeat --where")
	require.ErrorContains(t, where("weight").Validate(), "not COLUMN OP VALUE")
}

func zipped(t *testing.T, members ...string) string {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for k := 0; k < len(members); k += 2 {
		w, err := archive.Create(members[k])
		require.NoError(t, err)
		_, err = w.Write([]byte(members[k+1]))
		require.NoError(t, err)
	}
	require.NoError(t, archive.Close())
	return file.String()
}

func TestRecordFormats(t *testing.T) {
	const graphML = "<?xml version='1.0' encoding='ISO-8859-1'?>\n<graphml><key id='w' for='edge' attr.name='Weight'><default>7</default></key>\n<graph edgedefault='directed'>\n"
	var small bytes.Buffer
	packer, err := xz.NewWriter(&small)
	require.NoError(t, err)
	_, err = packer.Write([]byte("1 2\n"))
	require.NoError(t, err)
	require.NoError(t, packer.Close())
	checkReadings(t, []reading{
		{name: "lines", file: "g", text: "\ufeff{\"w\": 2, \"dst\": \"b\", \"src\": 1, \"x\": [1]}\r\n\r\n{\"src\": 99999999999999999999, \"dst\": 1.0, \"w\": 0.5}", want: "1>b:2 99999999999999999999>1:0.5"},
		{name: "null", file: "g.jsonl", text: "{\"a\": 1, \"b\": 2}\n{\"a\": 1}\n", fault: "line 2: the target is null"},
		{name: "null skipped", file: "g.jsonl", text: "{\"a\": 1, \"b\": 2}\n{\"a\": 1}\n", opts: Options{Missing: MissingSkip}, want: "1>2"},
		{name: "cut", file: "g.jsonl", text: "{\"a\": 1, \"b\": 2}\n{\"a\": 1, \"b\": 2", fault: "line 2: the line is not a JSON object"},
		{name: "comment", file: "g.jsonl", text: "// x\n{\"a\": 1, \"b\": 2}\n", fault: "suggests JSON Lines, but it does not start"},
		{name: "unknown keys", file: "g.jsonl", text: `{"a": 1, "b": 2, "c": 3}`, fault: `--columns, among "a", "b", "c"`},
		{name: "graphml", file: "g", text: graphML + "<node id='z'/><edge source='\xe9' target='b' directed='false'><data key='w'> 2 </data></edge><edge source='b' target='z'/></graph></graphml>", want: "b>z:7 b>é:2 é>b:2"},
		{name: "graphml cut", file: "g", text: graphML + "<edge source='a' target='b'/>\n", fault: "line 5: the XML is damaged"},
		{name: "no target", file: "g", text: graphML + "<edge source='a'/></graph></graphml>", fault: "line 4: the target is null or empty"},
		{name: "two graphs", file: "g", text: graphML + "</graph><graph/></graphml>", fault: "second graph"},
		{name: "xz", file: "g.xz", text: small.String(), want: "1>2"},
		{name: "xz cut", file: "g.xz", text: small.String()[:small.Len()-9], fault: "truncated"},
		{name: "zip", file: "g.zip", text: zipped(t, "d/", "", "d/README", "x", "__MACOSX/d/g", "y", "d/g.csv", "a,b,1\n"), want: "a>b:1"},
		{name: "zip of several", file: "g.zip", text: zipped(t, "g_features.csv", "", "g_edges.txt", "1 2\n"), want: "1>2"},
		{name: "zip of two", file: "g.zip", text: zipped(t, "a.txt", "", "b.txt", ""), fault: `"a.txt" "b.txt"`},
		{name: "workbook", file: "g.xlsx", text: zipped(t, "[Content_Types].xml", ""), fault: "save the sheet as CSV"},
	})
}

func TestRecordFormatsRoundTrip(t *testing.T) {
	g, _, err := read[float64](t, "g.csv", "source,target,weight\n\"a<\"\"\n&\",1,inf\n1,1,0.1\n", Options{Undirected: true})
	require.NoError(t, err)
	for _, format := range []Format{JSONLines, GraphML} {
		back, _, err := read[float64](t, "g", written(t, g, format), Options{})
		require.NoError(t, err)
		assert.Equal(t, edges(g), edges(back))
		assert.Equal(t, format == JSONLines, back.Directed)
	}
}

func partFiles(t *testing.T, folder string, files map[string]string) string {
	for name, text := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(folder, name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600))
	}
	return folder
}

var parts = map[string]string{
	"a.csv": "from,to,weight\nx,2,1\n", "b/c.txt": "2 3 4\nx 2 2.5\n", "d.jsonl": `{"src": 3, "dst": 10, "w": 1}`, "e.csv": "", "f.csv": "from,to\n",
	"_SUCCESS": "ok", ".a.csv.crc": "\x00", "_logs/x": "y",
}

func TestSeveralFilesAreOneGraph(t *testing.T) {
	folder := partFiles(t, t.TempDir(), parts)
	g, err := Load[float64](t.Context(), newEngine(t), folder, Options{Duplicates: DuplicatesLast})
	require.NoError(t, err)
	assert.Equal(t, "2>3:4 3>10:1 x>2:2.5", edges(g))
	_, err = Load[float64](t.Context(), newEngine(t), folder, Options{Duplicates: DuplicatesError})
	assert.Regexp(t, `c.txt: line 2: .* on line 2 of .*a.csv`, err)
	_, err = Open(t.Context(), partFiles(t, folder, map[string]string{"g.txt": "1 2\n"}), Options{})
	require.ErrorContains(t, err, "differ in having weights")
	_, err = OpenAll(t.Context(), []string{filepath.Join(folder, "a.csv"), "kron:3"}, Options{})
	require.ErrorContains(t, err, "only tables")
}

func TestResultsGoUnderTheirLabels(t *testing.T) {
	g, err := FromEdges[int](t.Context(), newEngine(t), []string{"=a", "b"}, []string{"b", "c"}, nil, Options{})
	require.NoError(t, err)
	score, err := gb.BuildVector(g.Matrix.Engine(), 3, []int{0, 2}, []float32{0.5, 2}, nil)
	require.NoError(t, err)
	parent, err := gb.BuildVector(g.Matrix.Engine(), 3, []int{2}, []int{1}, nil)
	require.NoError(t, err)
	columns := []Column{ValueColumn("score, raw", score), VertexColumn("parent", parent)}
	for format, want := range map[Format]string{
		CSV:       "vertex,\"score, raw\",parent\n'=a,0.5,\nc,2,b\n",
		JSONLines: "{\"vertex\":\"=a\",\"score, raw\":0.5,\"parent\":null}\n{\"vertex\":\"c\",\"score, raw\":2,\"parent\":\"b\"}\n",
	} {
		var out strings.Builder
		require.NoError(t, WriteTable(t.Context(), &out, g.Labels, columns, WriteOptions{Format: format}))
		assert.Equal(t, want, out.String())
	}
	var out strings.Builder
	require.NoError(t, Write(t.Context(), &out, g, WriteOptions{Format: GraphML, Attributes: columns}))
	assert.Contains(t, out.String(), `<node id="b"></node>`+"\n"+`<node id="c"><data key="v0">2</data><data key="v1">b</data></node>`)

	name := filepath.Join(t.TempDir(), "degree.csv")
	require.NoError(t, SaveVector(t.Context(), name, score, WriteOptions{}))
	text, err := os.ReadFile(name)
	require.NoError(t, err)
	assert.Equal(t, "vertex,value\n0,0.5\n2,2\n", string(text))
	require.ErrorIs(t, SaveTable(t.Context(), name, g.Labels, append(columns, columns[0]), WriteOptions{}), gb.ErrArgument)
	require.ErrorIs(t, SaveTable(t.Context(), name, g.Labels, []Column{ValueColumn("x", gb.NewVector[int](g.Matrix.Engine(), 4))}, WriteOptions{}), gb.ErrShape)
	require.ErrorContains(t, SaveTable(t.Context(), name+".parquet", g.Labels, columns, WriteOptions{}), "imports graphio/arrowio")
}

package graphio

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// lines returns n lines.
func lines(n int, line func(i int) string) string {
	var text strings.Builder
	for i := range n {
		text.WriteString(line(i) + "\n")
	}
	return text.String()
}

// checkRefusals holds each text to its message, also where the weights are not looked at.
func checkRefusals(t *testing.T, file string, refusals map[string][]string) {
	for fault, texts := range refusals {
		for _, text := range texts {
			for _, opts := range []Options{{}, {Unweighted: true}} {
				_, _, err := read[float64](t, file, text, opts)
				assert.Regexp(t, "^"+file+": .*"+fault, fmt.Sprint(err), "%.100q", text)
			}
		}
	}
}

func TestKnownFormatsAreRefusedByName(t *testing.T) {
	refusals := map[string][]string{
		"GEXF":    {"\ufeff<?xml version='1.0'?>\n<gexf version='1.3'>\n"},
		"XML":     {"<?xml version='1.0'?>\n<network>\n", "<graph directed=\"1\">\n", "<edges>\n <edge/>\n"},
		"GML":     {"graph [\n  node [\n    id 0\n", "Creator \"x y\"\r\ngraph\r\n[\r\n  directed 0\r\n"},
		"DOT":     {"digraph G {\n1 -> 2;\n}\n", "// x\n/* y\n*/ strict graph \"a b\"\n{ a -- b }\n", "graph{\n}"},
		"Pajek":   {"*Vertices 2\n1 a\n2 b\n*Arcs\n1 2\n", "% x\n*network y\n*vertices 2\n"},
		"JSON":    {"[[1, 2], [2, 3]]", "{\n \"links\": [\n  {\"w\": NaN}", "[1,2]\n[2,3]\n", `{"edges":[]}`},
		"Mermaid": {"graph TD\n A --> B\n"},
		"UCINET":  {"DL n=3\nformat = edgelist1\n"},
		"GDF":     {"nodedef>name VARCHAR,label VARCHAR\na,b\n"},
		"LEDA":    {"LEDA.GRAPH\nvoid\n"},
		"RDF":     {"<http://a> <http://p> <http://b> .\n"},
		"gSpan":   {"t # 0\nv 0 1\nv 1 1\ne 0 1 1\n"},
		"Parquet": {"PAR1\x15\x04\x15 \x15", packed(t, ".gz", "PAR1\x15\x04")},
		"Feather": {"ARROW1\x00\x00\xff\xff", "FEA1\x00\x00\x00\x00"},
		"SQLite":  {"SQLite format 3\x00\x10\x00"},
		"NumPy":   {"\x93NUMPY\x01\x00"},
		"(?i)METIS.*--format metis": {
			"4 3\n2 3\n1\n1 4\n3\n", "% a ring\n4 4\n2 4\n1 3\n2 4\n1 3\n", "3 2 1\n2 7\n1 7 3 8\n2 8\n", "2 5 100\n1 2 2\n1 1\n", "2 1 100\n9 2\n9 1\n",
			"30000 30000\n" + lines(30000, func(i int) string { return fmt.Sprint((i+1)%30000+1, (i+29999)%30000+1) }),
		},
	}
	checkRefusals(t, "g.txt", refusals)
	checkRefusals(t, "g.csv", refusals)
	checkRefusals(t, "g.adjlist", map[string][]string{"adjacency list": {"0 1 2\n1 2 0\n"}})
	checkRefusals(t, "g.parquet", map[string][]string{"name suggests Parquet": {"cut\n"}})
	checkRefusals(t, "g.tgf", map[string][]string{"Trivial Graph Format": {"1 a\n2 b\n#\n1 2\n"}})
}

func TestOtherLayoutsAreRefusedWithTheCause(t *testing.T) {
	square := func(n int) string {
		return lines(n, func(i int) string {
			return strings.ReplaceAll(lines(n, func(j int) string { return fmt.Sprint(1 + (3*i+j)%97) }), "\n", " ")
		})
	}
	checkRefusals(t, "g", map[string][]string{
		"line 1.*brackets.*--columns": {
			"(10, 20)\n(20, 30)\n", "[(1, 2), (2, 3)]\n", "[[1 2]\n [2 3]]\n", "('a', 'b', 1.5),\n", "{1, 2}\n", "edge(a, b).\n", "- [1, 2]\n", "(from, to)\n(1, 2)\n",
		},
		"line 2.*rule.*--skip 2 --columns 2,3": {"| source | target |\n| --- | --- |\n| 1 | 2 |\n", "|u|v|\n|-|-|\n|a|b|\n", "|u|v|\n|:-|:-:|\n|a|b|\n"},
		"line 2.*rule.*--skip 2 --columns 1,2": {" src | dst\n-----+-----\n   1 |   2\n", "from,to\n----,--\na,b\n", "u v\n== ==\na b\n"},
		"column 2.*sign.*--columns 1,3":        {"1 -> 2\n2 -> 3\n", "1 - 2\n", "a -- b\nb -- c\n"},
		"column 1.*sign.*--columns 2,3":        {"e 1 2\ne 2 3\n", "* 1 2\n"},
		"adjacency matrix.*--columns": {
			"0 1 1\n1 0 1\n1 1 0\n", "0 5 2\n3 0 7\n4 9 0\n", "1 2 3 4\n2 5 6 7\n3 6 8 9\n4 7 9 1\n", ".5 .2 .3\n.1 .1 .8\n.3 .3 .4\n",
			"0,1,0,0\n1,0,0,1\n1,1,0,0\n", "0.0e+00 1.0e+00 0.0e+00\n1.0e+00 1.0e+00 0.0e+00\n0.0e+00 1.0e+00 1.0e+00\n", square(5), "1 0 1 0 0 1\n0 1 1 0 1 0\n", square(300),
			",a,b\na,0,2\nb,3,0\n", "city,start,end,x\nstart,,2,1\nend,3,,1\nx,1,1,\n", "\"a\" \"b\"\n\"a\" 0 2\n\"b\" 3 0\n", ",0,1,2\n0,0,4,5\n1,4,0,6\n2,5,6,0\n",
			"V1,V2,V3\n0,4,5\n4,0,6\n5,6,0\n", "a 0 4 5\nb 4 0 6\nc 5 6 0\n", "7 0 4 5\n8 4 0 6\n9 5 6 0\n", "7 8 9\n0 4 5\n4 0 6\n5 6 0\n",
		},
		"adjacency list.*--columns": {
			"0 1 2 3\n1 2 3\n2 3 4\n", "0 1 2\n1 2\n2\n", "a b c d\nb c\nc d a\n", "0 1 2 3\n1 0 2 3\n2 0 1 3\n3 0 1 2\n4 0 1 2\n", "0 1 3\n1 0 2\n2 1 3\n3 0 2\n",
			"0: 1 2\n1: 2 0\n", "a: b\nb: c\n", "0: 1, 2\n1: 0, 2\n", "0\t1,2\n1\t2\n", "a\tb c\nb\tc\nc\ta\n", "0 [1, 2]\n1 [0, 2]\n", "a 1\nb {}\nb 0\n",
			"0 1 2\n1 0 2\n2 0 1\n", "node,a,b,c\n0,1,2,3\n1,0,2,3\n2,0,1,3\n3,0,1,2\n", "node,a,b,c\n0,1,2,3\n1,0,2,\n2,0,1,\n", "source,target\n1,\"[2, 3]\"\n2,[3]\n",
			lines(9000, func(i int) string { return fmt.Sprint(i, (i+500)%9000, (i+900)%9000, (i+4000)%9000) }),
		},
		"column 1.*row names.*--skip 1 --columns 2,3": {
			"\"V1\" \"V2\"\n\"1\" 10 20\n\"2\" 20 30\n", "\"from\" \"to\"\n\"r7\" \"a\" \"b\"\n\"r2\" \"b\" \"c\"\n", " user friend score\n0 10 20 1.5\n1 20 30 2.5\n",
			"  u  v\n2 0 1\n0 1 2\n1 2 0\n", " 0 1 2\n0 5 6 1\n1 6 7 1\n", ",0,1\n0,5,6\n1,6,7\n2,7,5\n", "X,V1,V2\n1,5,6\n2,6,7\n", "Unnamed: 0,u,v\n0,5,6\n1,6,7\n", ",u,v\n0,a,b\n1,b,c\n",
		},
		"column 2.*row names.*--skip 1 --columns 3,4": {",index,u,v\n0,0,5,6\n1,1,6,7\n"},
		"column 1.*row names.*; --columns 2,3": {
			"\"1\" 2 3\n\"2\" 3 1\n", "0,10,20\n1,20,30\n", "0,a,b\n1,b,c\n", "0,0,1\n1,0,2\n2,1,2\n3,1,3\n4,2,3\n",
		},
		"line 1.*counts the vertices.*--skip 1": {"3 4\n0 1\n1 2\n2 0\n0 2\n", "3 3 2\n1 2 0.5\n2 3 1.5\n"},
	})
}

// The flags that a refusal names must settle it.
func TestARefusedLayoutIsReadWithItsFlags(t *testing.T) {
	columns := func(skip int, list string) Options { return Options{Skip: skip, Columns: strings.Split(list, ",")} }
	checkReadings(t, []reading{
		{name: "Markdown", file: "g", text: "| u | v |\n| --- | --- |\n| 1 | 2 |\n", opts: columns(2, "2,3"), want: "1>2"},
		{name: "R", file: "g", text: "\"from\" \"to\"\n\"1\" 10 20\n\"2\" 20 30\n", opts: columns(1, "2,3"), want: "10>20 20>30"},
		{name: "pandas", file: "g", text: " u v score\n0 10 20 1.5\n", opts: columns(1, "2,3,4"), want: "10>20:1.5"},
		{name: "arrows", file: "g", text: "a -> b\n", opts: columns(0, "1,3"), want: "a>b"},
		{name: "like a matrix", file: "g", text: "0 1 1\n1 0 1\n1 1 0\n", opts: columns(0, "1,2,3"), want: "0>1:1 1>0:1 1>1:0"},
		{name: "like brackets", file: "g", text: "(: :)\n", opts: columns(0, "1,2"), want: "(:>:)"},
		{name: "like METIS", file: "g", text: "3 3\n2 3\n1 3\n1 2\n", opts: Options{Format: EdgeList, Header: HeaderNo}, want: "1>2 1>3 2>3 3>3"},
		{name: "METIS", file: "g", text: "3 3\n2 3\n1 3\n1 2\n", opts: Options{Format: METIS}, want: "1>2 1>3 2>1 2>3 3>1 3>2"},
		{name: "counts", file: "g", text: "2 3\n1 2\n2 1\n1 1\n", opts: Options{Skip: 1}, want: "1>1 1>2 2>1"},
	})
}

func TestEdgeListsThatResembleOtherThingsAreRead(t *testing.T) {
	var readings []reading
	for text, want := range map[string]string{
		"PAR1 F2\n": "PAR1>F2", "[deleted],ann\n": "[deleted]>ann", "[1] [2]\n": "[1]>[2]", "[[2020]],[[Go]]\n": "[[2020]]>[[Go]]",
		"<http://a> <http://b>\n": "<http://a>><http://b>", "graph theory {}\n": "graph>theory", "<s> the\n": "<s>>the",
		"Ann (UK),Bob (US)\n": "Ann (UK)>Bob (US)", "Alien: Covenant,Ridley Scott\n": "Alien: Covenant>Ridley Scott", "12:30 12:45\n": "12:30>12:45",
		"0 1\n1 0\n": "0>1 1>0", "3 1\n2 3\n1 3\n": "1>3 2>3 3>1", "e d 1\ne f 2\n": "e>d:1 e>f:2",
		"0 1 2\n1 2 3\n2 3 1\n": "0>1:2 1>2:3 2>3:1", "1 2 3\n2 3 1\n3 1 2\n": "1>2:3 2>3:1 3>1:2",
		"1 2 1 90\n2 3 1 91\n3 4 1 92\n4 1 1 93\n":    "1>2:1 2>3:1 3>4:1 4>1:1",
		",from,to\n0,a,b\n1,b,c\n":                    "a>b b>c",
		"source,target,weight\n0,1,1\n1,0,1\n1,1,0\n": "0>1:1 1>0:1 1>1:0",
	} {
		readings = append(readings, reading{name: text, file: "g.net", text: text, want: want})
	}
	checkReadings(t, append(readings,
		reading{name: "a tree by its ids", file: "g", text: "id,parent,weight\n1,7,8\n2,8,7\n", want: "1>7:8 2>8:7", warning: "taken as a header"},
		reading{name: "a tree or an index", file: "g", text: "1 0 6\n2 0 1\n3 0 8\n4 1 3\n5 0 8\n", want: "1>0:6 2>0:1 3>0:8 4>1:3 5>0:8", warning: "--columns 2,3"},
		reading{name: "a path or counts", file: "g", text: "3 2\n2 1\n1 0\n", want: "1>0 2>1 3>2", warning: "--skip 1"},
	))
}

// A handful of edges may by chance be another layout too, but not so many as these.
func TestPlainEdgeListsAreNeverRefused(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 300 {
		n, delimiter, width := 10+random.IntN(50), string(" \t,"[random.IntN(3)]), 2+random.IntN(4)
		places := random.Perm(n * n)[:n+1+random.IntN(2*n)]
		text := lines(len(places), func(i int) string {
			fields := strings.Fields(fmt.Sprint(places[i]/n, places[i]%n, 1+random.IntN(n-1), random.IntN(n), random.IntN(2)))
			return strings.Join(fields[:width], delimiter)
		})
		g, warnings, err := read[float64](t, "g", text, Options{})
		require.NoError(t, err, text)
		require.Equal(t, []any{len(places), ""}, []any{g.Matrix.NVals(), warnings}, text)
	}
}

func TestAMissingIDJoinsNothing(t *testing.T) {
	skip, keep := Options{Missing: MissingSkip}, Options{Missing: MissingKeep}
	for mark := range strings.FieldsSeq(`NULL null NA nan NaN \N <NA> #N/A N/A None ?`) {
		text, fault := "source,target\n1,2\n3,"+mark+"\n4,\""+mark+"\"\n", regexp.QuoteMeta(mark)+".*--missing"
		checkReadings(t, []reading{
			{name: mark, file: "g.csv", text: text, fault: "line 3.*" + fault},
			{name: mark + " skipped", file: "g.csv", text: text, opts: skip, want: "1>2"},
			{name: mark + " kept", file: "g.csv", text: text, opts: keep, want: "1>2 3>" + mark + " 4>" + mark},
		})
	}
	many := lines(30000, func(i int) string { return fmt.Sprint(i, "\t", i/2) })
	checkReadings(t, []reading{
		{name: "far down", file: "g", text: many + "\\N\t5\n", fault: "line 30001.*missing id"},
		{name: "like a comment", file: "g", text: "1,2\n#N/A,1\n", fault: "line 2.*#N/A"},
		{name: "among floats", file: "g", text: "1 2.0\n3 nan\n", fault: "line 2.*nan"},
		{name: "beside names", file: "g", text: "ann 7\nbob NA\ncy 8\n", fault: "line 2.*NA"},
		{name: "a whole column", file: "g", text: "1 NULL\n2 NULL\n", fault: "line 1.*NULL"},
		{name: "Namibia", file: "g", text: "ZA NA\nNA AO\n", want: "NA>AO ZA>NA"},
		{name: "among names", file: "g", text: "a b\nc NULL\n", want: "a>b c>NULL", warning: "line 2.*--missing"},
		{name: "listed", file: "g", text: "1 2\n2 NA\n", opts: Options{Vertices: tempFile(t, "v", "1\n2\nNA\n")}, want: "1>2 2>NA"},
		{name: "empty and skipped", file: "g", text: "from,to\na,b\n,c\nd,\nNA,e\n", opts: skip, want: "a>b"},
		{name: "under unknown names", file: "g", text: "u,v\n1,2\n3,NULL\n4,\n", opts: skip, want: "1>2", warning: "taken as a header"},
		{name: "cut, not missing", file: "g", text: "1,2\n3,4\n5", opts: skip, fault: "line 3.*one field"},
		{name: "a footer", file: "g", text: "1 2\n2 3\nTotal 2\n", want: "1>2 2>3 Total>2", warning: `"Total" stands among integers`},
		{name: "rounded", file: "g", text: "7 1.23457E+11\n", want: "7>1.23457E+11", warning: `"1.23457E\+11" is read as a name`},
		{name: "ids as floats", file: "g", text: "1.0 2.0\n", want: "1.0>2.0", warning: "not as the integer 1"},
	})
}

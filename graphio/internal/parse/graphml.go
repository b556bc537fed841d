package parse

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/warpblas/warpblas/graphio/internal/column"
	"github.com/warpblas/warpblas/graphio/internal/source"
	"github.com/warpblas/warpblas/internal/fileio/label"
)

// graphMLElement is a key, an edge, or a node's data.
type graphMLElement struct {
	ID       string  `xml:"id,attr"`
	For      string  `xml:"for,attr"`
	Name     string  `xml:"attr.name,attr"`
	Default  *string `xml:"default"`
	Source   string  `xml:"source,attr"`
	Target   string  `xml:"target,attr"`
	Directed string  `xml:"directed,attr"`
	Key      string  `xml:"key,attr"`
	Text     string  `xml:",chardata"`
	Data     []struct {
		Key  string `xml:"key,attr"`
		Text string `xml:",chardata"`
	} `xml:"data"`
}

// graphML reads the edges as records, whose columns are the source, the target and the edges' attributes.
type graphML struct {
	*Records
	decoder *xml.Decoder
	edges   batch
	// keys has an element for each column after the first two.
	keys []graphMLElement
	// undirected says of each graph that is open whether its edges are by default.
	undirected []bool
	graphs     int
	// igraph calls its nodes n0, n1 and so on, and keeps their labels as the attribute nameKey. names follows them while that holds.
	nameKey string
	names   []string
	nodes   int
}

func readGraphML(in *input) (*Data, error) {
	if in.opts.Comm != nil {
		return nil, ErrWhole
	}
	g := &graphML{Records: newRecords(in), decoder: xml.NewDecoder(io.MultiReader(bytes.NewReader(in.pending), in.source))}
	g.decoder.CharsetReader = func(name string, r io.Reader) (io.Reader, error) {
		encoding, err := source.Encoding(name)
		if err != nil || in.source.Decoded {
			return r, err
		}
		return encoding.NewDecoder().Reader(r), nil
	}
	g.edges.ids = g.ids.NewBatch(in.pool)
	if err := g.read(); err != nil {
		if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
			return nil, in.faultf(syntax.Line, "the XML is damaged: %s", syntax.Msg)
		} else if _, placed := errors.AsType[*Fault](err); !placed {
			line, _ := g.decoder.InputPos()
			err = in.faultf(line, "%w", source.Explain(err))
		}
		return nil, err
	}
	if g.edges.ids.Resolve(g.edges.rows, g.edges.cols, g.isolated); in.opts.DropValues {
		g.edges.values = column.Column{}
	}
	if err := g.useNames(); err != nil {
		return nil, err
	}
	data, err := g.finish(in, &g.edges)
	if err != nil || in.opts.Undirected {
		return data, err
	} else if g.edges.records == 0 && g.undirected[0] {
		data.Symmetry = Implied
	}
	return data, applyDirections(in, data, &g.edges)
}

func (g *graphML) read() error {
	depth := 0 // of graphs
	for g.in.pool.Context.Err() == nil {
		token, err := g.decoder.Token()
		if errors.Is(err, io.EOF) && g.graphs > 0 {
			return nil
		} else if errors.Is(err, io.EOF) {
			return errors.New("the file has no graph")
		} else if err != nil {
			return err
		}
		if end, ok := token.(xml.EndElement); ok && end.Name.Local == "graph" {
			if depth--; depth > 0 {
				g.undirected = g.undirected[:depth]
			}
		} else if start, ok := token.(xml.StartElement); ok {
			if start.Name.Local == "graph" {
				if depth++; depth == 1 && g.graphs > 0 {
					return errors.New("a second graph starts here, and only one can be read")
				}
			}
			if err := g.element(start); err != nil {
				return err
			}
		}
	}
	return g.in.pool.Context.Err()
}

func attribute(e xml.StartElement, name string) string {
	if at := slices.IndexFunc(e.Attr, func(a xml.Attr) bool { return a.Name.Local == name }); at >= 0 {
		return e.Attr[at].Value
	}
	return ""
}

func (g *graphML) element(start xml.StartElement) error {
	var e graphMLElement
	switch kind := start.Name.Local; {
	case kind == "hyperedge":
		return errors.New("a hyperedge cannot be read")
	case kind == "graph":
		g.graphs, g.undirected = g.graphs+1, append(g.undirected, attribute(start, "edgedefault") == "undirected")
		if g.graphs == 1 {
			return g.findColumns()
		}
	case (kind == "node" || kind == "edge") && g.graphs == 0:
		return fmt.Errorf("this %s is in no graph", kind)
	case kind == "node":
		return g.node(attribute(start, "id"))
	case kind == "key" || kind == "edge" || kind == "data":
		if err := g.decoder.DecodeElement(&e, &start); err != nil {
			return err
		} else if kind == "edge" {
			return g.edge(&e)
		} else if kind == "data" && e.Key == g.nameKey && len(g.names) == g.nodes-1 {
			g.names = append(g.names, e.Text)
		} else if kind == "key" && e.For == "node" && e.Name == "name" {
			g.nameKey = e.ID
		} else if kind == "key" && (e.For == "edge" || e.For == "all" || e.For == "") {
			g.keys = append(g.keys, e)
		}
	}
	return nil
}

func (g *graphML) findColumns() error {
	names := []string{"source", "target"}
	for _, key := range g.keys {
		names = append(names, cmp.Or(key.Name, key.ID))
	}
	if g.in.opts.Columns == nil {
		if g.in.opts.Columns = []string{"1", "2"}; slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, "weight") }) {
			g.in.opts.Columns = append(g.in.opts.Columns, "weight")
		}
	}
	err := g.SetColumns(names)
	g.edges.values.Kind = g.kind()
	return err
}

func (g *graphML) node(name string) error {
	if name != "n"+strconv.Itoa(g.nodes) {
		g.nameKey = ""
	}
	if g.nodes++; g.in.opts.Bipartite || g.in.opts.Vertices != nil {
		return nil
	}
	id, err := g.id(&g.edges, []byte(name))
	g.isolated = append(g.isolated, id)
	return err
}

func (g *graphML) edge(e *graphMLElement) error {
	cells := make([]Cell, len(g.Wanted))
	for k, at := range g.Wanted {
		if at < 2 {
			cells[k] = Cell{Kind: String, Text: []byte([...]string{e.Source, e.Target}[at])}
			continue
		}
		name, text := g.keys[at-2].Name, g.keys[at-2].Default
		for d, data := range e.Data { // NetworkX has a key for each type that an attribute takes
			if slices.ContainsFunc(g.keys, func(key graphMLElement) bool {
				return key.ID == data.Key && (key.ID == g.keys[at-2].ID || name != "" && key.Name == name)
			}) {
				text = &e.Data[d].Text
			}
		}
		if text != nil {
			cells[k] = Cell{Kind: String, Text: []byte(strings.TrimSpace(*text))}
		} else if k == 2 && g.Weighted() {
			cells[k] = Cell{Kind: Int, Int: 1}
		}
	}
	before := g.edges.records
	line, _ := g.decoder.InputPos()
	g.edges.lines.note(before, line)
	err := g.add(&g.edges, cells)
	if g.edges.records > before && (e.Directed == "false" || e.Directed == "" && g.undirected[len(g.undirected)-1]) {
		g.edges.flagged.add(before, before+1)
	}
	return err
}

// useNames puts igraph's names in the place of its ids, if every node has one of its own.
func (g *graphML) useNames() error {
	if g.nameKey == "" || len(g.names) != g.nodes || len(g.isolated) != g.nodes || slices.ContainsFunc(g.names, func(name string) bool { return label.Check(name) != nil }) {
		return nil
	}
	names, err := label.OfNames(g.names)
	if err != nil {
		g.in.warnf(0, "%v, so the nodes are labelled by their ids", err)
		return nil
	}
	ids, err := g.ids.Renumber(g.in.pool, g.edges.rows, g.edges.cols, g.isolated)
	if err != nil {
		return err
	} else if ids.Len != g.nodes {
		return g.in.faultf(0, "an edge names a node that the file does not list")
	}
	g.ids = label.Dictionary{}
	named, err := intern(g.in.pool, &g.ids, names, "", nil)
	index := make([]uint32, g.nodes)
	for node, v := range g.isolated {
		index[v] = named[node]
	}
	g.isolated = named
	return cmp.Or(err, (&Data{RowOf: g.edges.rows, ColOf: g.edges.cols}).Renumber(g.in.pool, index))
}

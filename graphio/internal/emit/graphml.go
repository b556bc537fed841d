package emit

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"io"

	"github.com/warpblas/warpblas/internal/cluster/comm"
	"github.com/warpblas/warpblas/internal/core/elem"
	"github.com/warpblas/warpblas/internal/fileio/output"
	"github.com/warpblas/warpblas/internal/fileio/snapshot"
	tables "github.com/warpblas/warpblas/internal/fileio/table"
	"github.com/warpblas/warpblas/internal/host/parallel"
)

func escapeXML(text []byte, name string) []byte {
	buffer := bytes.NewBuffer(text)
	_ = xml.EscapeText(buffer, []byte(name)) // a Buffer does not fail
	return buffer.Bytes()
}

func graphMLKey(id, owner, name string, t *elem.Type) string {
	kind := "long"
	if t == nil {
		kind = "string"
	} else if t.IsFloat() {
		kind = "double"
	}
	return fmt.Sprintf("<key id=\"%s\" for=\"%s\" attr.name=\"%s\" attr.type=\"%s\"/>\n", id, owner, escapeXML(nil, name), kind)
}

// javaSpelling is how Gephi, and Python too, read the floats that are no numbers.
var javaSpelling = map[string]string{"inf": "Infinity", "-inf": "-Infinity", "nan": "NaN"}

func graphMLData(text []byte, key string, isLabel bool, cell output.Cell, k int) []byte {
	text = append(append(append(text, `<data key="`...), key...), `">`...)
	start := len(text)
	if text = cell(text, k); isLabel {
		text = escapeXML(text[:start], string(text[start:]))
	} else if spelled, differs := javaSpelling[string(text[start:])]; differs {
		text = append(text[:start], spelled...)
	}
	return append(text, "</data>"...)
}

// GraphML writes a graph, with each undirected edge once. The rows of the attributes are the vertices.
func GraphML(pool parallel.Pool, w io.Writer, im *snapshot.Image, attributes []tables.Column) error {
	head, keys := xml.Header+"<graphml xmlns=\"http://graphml.graphdrawing.org/xmlns\">\n", make([]string, len(attributes))
	for k, c := range attributes {
		keys[k] = fmt.Sprint("v", k)
		head += graphMLKey(keys[k], "node", c.Name, c.Type)
	}
	if im.Weighted {
		head += graphMLKey("weight", "edge", "weight", im.Array.Type)
	}
	head += fmt.Sprintf("<graph edgedefault=%q>\n", map[bool]string{false: "directed", true: "undirected"}[im.Symmetric])
	labels := labelsOf(im)
	first, _, err := comm.Sum(labels.Comm(), "Write", labels.Own().Len)
	if err == nil {
		err = rows(pool, labels.Comm(), w, head, labels.Own().Len, func(text []byte, lo, hi int) []byte {
			for v := lo; v < hi; v++ {
				text = append(labels.Own().Append(append(text, `<node id="`...), v, escapeXML), `">`...)
				for c := range attributes {
					if k := attributes[c].At(first + v); k >= 0 {
						text = graphMLData(text, keys[c], attributes[c].IsLabel, attributes[c].Cell, k)
					}
				}
				text = append(text, "</node>\n"...)
			}
			return text
		})
	}
	if err != nil {
		return err
	}
	name, err := namesIn(im)
	if err != nil {
		return err
	}
	values, step := im.Values()
	weight := output.Values(im.Array.Type, values)
	err = rows(pool, im.Comm(), w, "", im.Array.N, func(text []byte, lo, hi int) []byte {
		im.Entries(lo, hi, func(k, row, col int) {
			if im.Symmetric && col < row {
				return
			}
			text = name(append(name(append(text, `<edge source="`...), row, escapeXML), `" target="`...), col, escapeXML)
			if text = append(text, `">`...); im.Weighted {
				text = graphMLData(text, "weight", false, weight, k*step)
			}
			text = append(text, "</edge>\n"...)
		})
		return text
	})
	if err == nil {
		_, err = io.WriteString(w, "</graph>\n</graphml>\n")
	}
	return err
}

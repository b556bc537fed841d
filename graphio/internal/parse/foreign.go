package parse

import (
	"bytes"
	"encoding/json"
	"regexp"
)

// xmlStart matches what may stand above a document's root element.
const xmlStart = `(?s)^\s*(<[?!].*?>\s*)*`

var graphMLStart = regexp.MustCompile(xmlStart + `<(\w+:)?graphml(\s|>\s*<)`)

// foreignFormats holds the text formats that cannot be read, and that could pass for a table.
var foreignFormats = []struct {
	name   string
	starts func(head []byte) bool
}{
	{"GraphML", graphMLStart.Match},
	{"GEXF", regexp.MustCompile(xmlStart + `<gexf(\s|>\s*<)`).Match},
	{"XML", regexp.MustCompile(`^\s*<(\?xml\s|!--|!DOCTYPE\s|\w+(\s+[\w:]+=["']|>\s*\n\s*<))`).Match},
	{"GML", regexp.MustCompile(`^(\s*(#|Creator\s|Version\s|comment\s).*\n)*\s*graph\s*\[\s*(#|\]|\w+[\s\[])`).Match},
	// NetworkX ends an edge from a vertex named graph in {} or {'weight': 1}.
	{"Graphviz's DOT", regexp.MustCompile(`(?i)^(\s*((#|//).*\n|(?s:/\*.*?\*/)))*\s*(strict\s+)?(di)?graph(\s*"[^"]*"|\s+[^\s{]+)?\s*\{[^}']`).Match},
	{"Pajek", regexp.MustCompile(`(?i)^(\s*[%#].*\n)*\s*\*(vertices\s+\d|network\s|(arcs|edges)(list)?\s*\n)`).Match},
	{"JSON", startsJSON},
	{"Mermaid", regexp.MustCompile(`^\s*(graph|flowchart) (TB|TD|BT|LR|RL);?\s*\n.*--`).Match},
	{"UCINET's DL", regexp.MustCompile(`(?i)^\s*dl[\s,]+n[rc]?\s*=`).Match},
	{"PDF", regexp.MustCompile(`^%PDF-\d`).Match},
	{"GDF", regexp.MustCompile(`(?i)^\s*nodedef>`).Match},
	{"LEDA", regexp.MustCompile(`^(\s*#.*\n)*\s*LEDA\.GRAPH\s`).Match},
	{"RDF", regexp.MustCompile(`^(\s*#.*\n)*\s*(@prefix\s|<\w+:\S+>\s+<\w+:\S+>\s+\S.*\.\s*\n)`).Match},
	{"gSpan's list of vertices and edges", regexp.MustCompile(`^\s*t [#\d].*\nv \d+ `).Match},
}

// foreignExtensions holds the formats whose content may look just like an edge list.
var foreignExtensions = map[string]string{
	".adjlist": "an adjacency list", ".tgf": "the Trivial Graph Format", ".sif": "Cytoscape's SIF",
}

// suggestedFormats holds extensions that usually mean another format, but are also used for tables.
// They are mentioned only in the error for a file that fails as a table.
var suggestedFormats = map[string]string{
	".gexf": "GEXF", ".xml": "XML", ".gml": "GML", ".dot": "DOT", ".gv": "DOT", ".net": "Pajek", ".paj": "Pajek",
	".json": "JSON", ".yaml": "YAML", ".yml": "YAML", ".sqlite": "SQLite", ".sqlite3": "SQLite",
}

// promisedFormats is the same for formats that can be read, and are known by how they start.
var promisedFormats = map[string]string{
	".graphml": "GraphML", ".jsonl": "JSON Lines", ".ndjson": "JSON Lines", ".parquet": "Parquet", ".feather": "Arrow", ".arrow": "Arrow",
}

// foreignFormat returns the name of a file's format if that is known and cannot be read, or else "".
func foreignFormat(head []byte, extension string) string {
	for _, format := range foreignFormats {
		if format.starts(head) {
			return format.name
		}
	}
	return foreignExtensions[extension]
}

// startsJSON reports whether head starts as JSON. It needs a key or two values inside the
// first brackets, since a vertex may be called [1] or [[2020]].
func startsJSON(head []byte) bool {
	decoder := json.NewDecoder(bytes.NewReader(head))
	for depth, values := 0, 0; values < 2; {
		switch token, err := decoder.Token(); {
		case err != nil:
			return false
		case token == json.Delim('[') || token == json.Delim('{'):
			depth++
		case token == json.Delim(']') || token == json.Delim('}'):
			depth--
		case bytes.HasPrefix(head[decoder.InputOffset():], []byte(":")):
			return depth > 0
		default:
			values++
		}
		if depth == 0 {
			return false
		}
	}
	return true
}

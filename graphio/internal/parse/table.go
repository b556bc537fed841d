package parse

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"github.com/warpblas/warpblas/graphio/internal/column"
	"github.com/warpblas/warpblas/internal/fileio/label"
)

// table reads edge lists, CSV and TSV, which differ only in their layout.
type table struct {
	*layout
	ids                        label.Dictionary
	knownEncoding, skipMissing bool
	where                      []Condition
	// isolated holds the ids of vertices that the edges may lack. files and inRows are those of Data.
	isolated []uint32
	files    []string
	inRows   bool
}

func readTable(in *input) (*Data, error) {
	if in.ended() && in.opts.Vertices == nil && len(trim(in.pending)) == 0 {
		return nil, in.faultf(1, "the file is empty; a graph without edges needs a header or a comment, to tell it from a failed export")
	}
	l, err := readLayout(in)
	if err != nil {
		return nil, err
	}
	t := &table{layout: l, knownEncoding: in.opts.KnownEncoding, skipMissing: in.opts.Missing == "skip"}
	if t.where, err = in.conditions(l.header); err != nil {
		return nil, err
	}
	body := body{fast: t.fastPath(), ids: &t.ids, record: t.record, first: t.firstRecord, whole: t.wholeRecords, dropValues: in.opts.DropValues}
	if in.opts.Comm != nil && (t.isDynamic() || t.konect == "bip") {
		return nil, ErrWhole
	} else if t.isDynamic() {
		body.kind, body.dropValues = column.Float, false
	} else if t.weight >= 0 {
		body.kind = column.Int
	}
	edges, err := in.readRest(body)
	if err != nil {
		return nil, err
	}
	data := &Data{Name: in.source.Name, RowOf: edges.rows, ColOf: edges.cols, Values: edges.values, IsTable: true, lines: edges.lines}
	if err := t.numberVertices(in, data); err != nil {
		return nil, err
	}
	// Until the renumbering, data has only the labels of this process's share.
	all, index, err := label.Merge(in.opts.Comm, data.Labels)
	if err != nil {
		return nil, err
	}
	if err := t.checkWholeTable(in, edges, data, all); err != nil {
		return nil, err
	}
	own := data.Labels
	if in.opts.Bipartite && t.konect != "bip" {
		err = in.mergeLabels(data)
	} else {
		err = t.addIsolated(in, data, all, index)
	}
	if err != nil {
		return nil, err
	}
	if err := t.applyDeclarations(in, data, edges); err != nil {
		return nil, err
	}
	data.Rows, data.Cols, data.Type = data.Labels.Len, data.Labels.Len, data.Values.Kind.Type()
	return data, t.warnOfWholeTable(in, edges, own, data.Labels)
}

// applyDeclarations honours what KONECT's comments and Gephi's Type say.
func (t *table) applyDeclarations(in *input, data *Data, edges *tuples) error {
	if t.konect == "sym" || t.konect == "bip" {
		data.Symmetry = Implied
	}
	data.SumsRepeats = t.konectWeights == "positive" && t.weight >= 0
	switch {
	case t.isDynamic():
		return replayEvents(in.pool, data, edges.flagged)
	case !in.opts.Undirected:
		return applyDirections(in, data, edges)
	}
	return nil
}

func (t *table) fastPath() *fastPath {
	if t.source != 0 || t.target != 1 || t.weight != -1 && t.weight != 2 || t.konect == "bip" || t.isDynamic() || t.where != nil {
		return nil
	}
	p := &fastPath{
		delimiter: t.delimiter, rows: math.MaxUint64, cols: math.MaxUint64,
		valued: t.weight == 2,
	}
	if t.width == 0 {
		p.fieldsAfter = math.MaxInt
	}
	if t.decimal != ',' {
		p.floatBits = 64
	}
	if t.header != nil {
		p.heading, p.fieldsAfter = t.header[0].text, t.width-2-min(t.weight+1, 1)
	}
	if t.typeColumn >= 0 {
		p.typeFromEnd = t.width - t.typeColumn
	}
	if !t.skipMissing {
		p.allowNames(t.markers, t.splitAtSpaces)
	}
	return p
}

func (t *table) record(b *batch, line []byte) (err error) {
	hasMarker, mayBeRow := t.comment(line)
	if hasMarker && !mayBeRow {
		return nil
	}
	d := t.dialect
	if t.splitAtSpaces && bytes.IndexByte(line, '\t') < 0 {
		d.delimiter = ' '
	}
	b.fields, err = d.split(b.fields[:0], line)
	row := sampleRow{fields: b.fields}
	if hasMarker && !isMissing(row.cell(0)) { // #N/A is no comment
		if rowLike := err == nil && t.checkShape(row) == nil && (t.weight < 0 || isNumber(row.cell(t.weight))); !rowLike {
			return nil
		}
		// Under a header, #golang is a name, but #17 may be a row that was commented out.
		if first, _ := utf8.DecodeRune(trim(line)[1:]); t.header == nil || t.delimiter == ' ' || unicode.IsDigit(first) {
			b.see(sawRowLikeComment)
			return nil
		}
	}
	if err != nil || len(b.fields) == 0 {
		return err
	} else if t.repeatsHeader(row) {
		b.see(sawHeaderAgain)
		return nil
	}
	if len(row.fields) > 1 && (t.width == 0 || len(row.fields) <= t.width) { // or else the row is damaged
		if meets, err := t.meets(row); !meets {
			b.see(sawMissing)
			return err
		}
	}
	// A single field with no delimiter after it is a truncated row, which --missing skip must not hide.
	if t.skipMissing && lacksEnd(row, t.roles) && (len(row.fields) > 1 || d.delimiter != ' ' && bytes.IndexByte(line, d.delimiter) >= 0) {
		b.see(sawMissing)
		return nil
	}
	if err := t.checkShape(row); err != nil {
		return err
	}
	return t.addEdge(b, row)
}

func (t *table) repeatsHeader(row sampleRow) bool {
	return t.header != nil && slices.EqualFunc(row.fields, t.header, func(a, b field) bool { return a.quoted == b.quoted && bytes.Equal(a.text, b.text) })
}

func (t *table) checkShape(row sampleRow) error {
	n := len(row.fields)
	switch {
	case n == 1 && t.target > 0:
		return fmt.Errorf("%s is one field, but an edge needs a source and a target, separated here by %v (see --delimiter, --skip and --missing)", excerpt(row.cell(0)), t.dialect)
	case len(row.cell(t.source)) == 0:
		return errors.New("the source is missing (--missing skip leaves out such rows, and --columns chooses another column)")
	case len(row.cell(t.target)) == 0:
		return errors.New("the target is missing (--missing skip leaves out such rows, and --columns chooses another column)")
	case t.weight >= 0 && len(row.cell(t.weight)) == 0 && t.header != nil:
		return errors.New("the weight is missing (--unweighted ignores all weights)")
	case t.weight >= 0 && len(row.cell(t.weight)) == 0:
		return errors.New("the weight is missing (--unweighted ignores all weights; an adjacency list cannot be read)")
	case t.width > 0 && n > t.width && t.header != nil:
		return fmt.Errorf("the row has %d fields, but the header has %d; quote any name or number that holds %v (see also --delimiter)", n, t.width, t.dialect)
	case t.width > 0 && n > t.width:
		return fmt.Errorf("the row has %d fields, but the first has %d (--unweighted ignores all but two, and --skip passes lines at the top; an adjacency list cannot be read)", n, t.width)
	}
	return nil
}

func (t *table) addEdge(b *batch, row sampleRow) error {
	source, target := row.cell(t.source), row.cell(t.target)
	if t.konect == "bip" {
		source, target = append([]byte(leftSide), source...), append([]byte(rightSide), target...)
	}
	sourceID, err := t.id(b, source)
	if err != nil {
		return err
	}
	targetID, err := t.id(b, target)
	if err != nil {
		return err
	}
	if t.isDynamic() {
		if err := b.addEvent(row); err != nil {
			return err
		}
	} else if t.typeColumn >= 0 && saysUndirected(row.cell(t.typeColumn)) {
		b.flagged.add(b.records, b.records+1)
	}
	if t.weight >= 0 {
		if err := t.addNumber(b, t.weightText(row)); err != nil {
			return fmt.Errorf("bad weight: %w; --columns chooses another column and --unweighted none", err)
		}
	}
	b.rows, b.cols = append(b.rows, sourceID), append(b.cols, targetID)
	b.records++
	return nil
}

var weightAttribute = regexp.MustCompile(`['"]weight['"]: (?:np\.\w+\()?([^,})]+)`)

// weightText also reads the dictionary of attributes that NetworkX writes, in which no weight means 1.
func (t *table) weightText(row sampleRow) []byte {
	text := row.cell(t.weight)
	if text[0] != '{' || t.header != nil {
		return text
	}
	var attributes []byte
	for _, f := range row.fields[t.weight:] {
		if f.quoted {
			return text
		}
		attributes = append(append(attributes, ' '), f.text...)
	}
	if !bytes.HasSuffix(attributes, []byte("}")) {
		return attributes
	} else if match := weightAttribute.FindSubmatch(attributes); match != nil {
		return match[1]
	} else if bytes.Contains(attributes, []byte("weight")) {
		return attributes
	}
	return []byte("1")
}

// id checks a label, brings it to UTF-8 and returns its provisional id.
func (t *table) id(b *batch, text []byte) (uint32, error) {
	var union byte
	for _, c := range text {
		if union |= c; c < ' ' && c != '\t' && c != '\n' && c != '\r' {
			return 0, fmt.Errorf("the label %s holds a control character, so the file is damaged or is not text", excerpt(text))
		}
	}
	if union >= utf8.RuneSelf && !utf8.Valid(text) {
		decoded, err := charmap.Windows1252.NewDecoder().Bytes(text)
		if err != nil || t.knownEncoding || bytes.ContainsRune(decoded, utf8.RuneError) {
			return 0, fmt.Errorf("the label %s is not valid text; name the encoding with --encoding", excerpt(text))
		}
		b.see(sawWindows1252)
		text = bytes.Trim(decoded, "\u00a0")
	}
	if t.escapes {
		text = label.Unescape(text)
	}
	if t.delimiter == ',' {
		text = label.Unguard(text)
	}
	if len(text) == 0 {
		return 0, errors.New("a label is blank")
	}
	return b.ids.Text(text), nil
}

package parse

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strings"

	"github.com/warpblas/warpblas/graphio/internal/column"
	"github.com/warpblas/warpblas/internal/core/elem"
	"github.com/warpblas/warpblas/internal/host/parallel"
)

// GraphBLASTypes holds the names that a %%GraphBLAS line may give.
var GraphBLASTypes = map[string]*elem.Type{
	"bool": elem.Bool, "float": elem.Float32, "double": elem.Float64,
	"int8_t": elem.Int8, "int16_t": elem.Int16, "int32_t": elem.Int32, "int64_t": elem.Int64,
	"uint8_t": elem.Uint8, "uint16_t": elem.Uint16, "uint32_t": elem.Uint32, "uint64_t": elem.Uint64,
	"float complex": elem.Complex64, "double complex": elem.Complex128,
}

var marketFields = map[string]column.Kind{
	"pattern": column.None, "integer": column.Int, "unsigned-integer": column.Uint,
	"real": column.Float, "double": column.Float, "complex": column.Complex,
}

// VectorComment marks a matrix of one column as a vector. SciPy and most others refuse a banner that says vector.
const VectorComment = "%%warpblas vector"

// market is the header of a Matrix Market file.
type market struct {
	declared
	vector, array bool
	calledVector  bool // by a VectorComment
	symmetry      string
	kind          column.Kind
	stated        *elem.Type // by a %%GraphBLAS line
	floatBits     int
}

func readMarket(in *input) (*Data, error) {
	m := &market{declared: declared{unit: "entries"}, floatBits: 64}
	if err := m.readHeader(in); err != nil {
		return nil, err
	}
	if m.array && in.opts.Comm != nil {
		return nil, ErrWhole
	}
	// Values must be kept, even if unwanted, while they or their negations have yet to be checked against the type.
	unchecked := m.stated == nil && m.symmetry != "skew-symmetric"
	body := body{record: m.record, kind: m.kind, dropValues: unchecked && (in.opts.DropValues || in.opts.Unweighted)}
	if !m.array && !m.vector && m.kind != column.Complex {
		body.fast = m.fastPath(m.kind, m.floatBits)
	}
	data, err := m.read(in, body)
	if err != nil {
		return nil, err
	}
	data.Vector, data.SumsRepeats, data.IsMatrix = m.vector || m.calledVector && m.cols == 1 && m.symmetry == "general", true, true
	if m.stated != nil {
		data.Type = m.stated
		if err := data.CheckFit(in.pool, m.stated); err != nil {
			return nil, err
		}
	}
	if m.array {
		if err := m.layOut(in.pool.Context, data); err != nil {
			return nil, err
		}
	}
	switch {
	case m.symmetry == "skew-symmetric", m.symmetry == "hermitian" && m.kind == column.Complex:
		return data, m.mirror(in, data)
	case m.symmetry != "general":
		data.Symmetry = Implied
	}
	return data, nil
}

func startsWithPercent(words [][]byte) bool { return words[0][0] == '%' }

func (m *market) readHeader(in *input) error {
	words, err := in.nextWords(func([][]byte) bool { return false }, "its %%MatrixMarket banner")
	if err != nil {
		return err
	}
	if err := m.parseBanner(strings.Fields(strings.ToLower(string(bytes.Join(words, []byte(" ")))))); err != nil {
		return in.faultf(in.line-1, "%w", err)
	}
	isTypeLine := func(words [][]byte) bool {
		return len(words) > 1 && bytes.EqualFold(words[0], []byte("%%GraphBLAS")) && bytes.EqualFold(words[1], []byte("type"))
	}
	isComment := func(words [][]byte) bool {
		m.calledVector = m.calledVector || len(words) == 2 && string(bytes.Join(words, []byte(" "))) == VectorComment
		return startsWithPercent(words) && !isTypeLine(words)
	}
	for {
		words, err = in.nextWords(isComment, "its size line")
		if err != nil {
			return err
		} else if !isTypeLine(words) {
			break
		}
		name := bytes.Join(words[2:], []byte(" "))
		if m.stated = GraphBLASTypes[strings.ToLower(string(name))]; m.stated == nil {
			return in.faultf(in.line-1, "unknown GraphBLAS type %s", excerpt(name))
		}
	}
	m.applyStatedType()
	if err := m.parseSize(words); err != nil {
		return in.faultf(in.line-1, "%w", err)
	}
	return nil
}

func (m *market) parseBanner(words []string) error {
	if len(words) == 0 || !marketStart.MatchString(words[0]) {
		return fmt.Errorf("the %s banner is missing; if this is another format, name it with --format", "%%MatrixMarket")
	}
	parts := []struct {
		name    string
		allowed []string
	}{
		{"object", []string{"matrix", "vector"}},
		{"format", []string{"coordinate", "array"}},
		{"field", []string{"pattern", "integer", "unsigned-integer", "real", "double", "complex"}},
		{"symmetry", []string{"general", "symmetric", "skew-symmetric", "hermitian"}},
	}
	for i, part := range parts {
		if i+1 >= len(words) {
			return fmt.Errorf("the banner ends before its %s", part.name)
		} else if !slices.Contains(part.allowed, words[i+1]) {
			return fmt.Errorf("the banner's %s is %s, not one of %s", part.name, excerpt([]byte(words[i+1])), strings.Join(part.allowed, ", "))
		}
	}
	m.vector, m.array, m.kind, m.symmetry = words[1] == "vector", words[2] == "array", marketFields[words[3]], words[4]
	switch {
	case m.kind == column.None && m.array:
		return fmt.Errorf("an array cannot be a %s: it lists values, not positions", words[3])
	case m.kind == column.None && m.symmetry == "skew-symmetric":
		return fmt.Errorf("a pattern cannot be %s: it has no values to negate", m.symmetry)
	case m.vector && m.symmetry != "general":
		return fmt.Errorf("a vector cannot be %s", m.symmetry)
	}
	return nil
}

// applyStatedType lets the type line overrule the field, as in an integer file of doubles that holds inf.
func (m *market) applyStatedType() {
	if m.stated == elem.Float32 || m.stated == elem.Complex64 {
		m.floatBits = 32
	}
	switch {
	case m.stated == nil, m.kind == column.None, m.kind == column.Complex:
	case m.stated == elem.Uint64:
		m.kind = column.Uint
	case m.stated.IsInteger() || m.stated == elem.Bool:
		m.kind = column.Int
	default:
		m.kind = column.Float
	}
}

func (m *market) parseSize(words [][]byte) error {
	want := []string{"rows", "columns", "entries"}
	if m.vector {
		want = []string{"length", "entries"}
	}
	if m.array {
		want = want[:len(want)-1]
	}
	if len(words) != len(want) {
		return fmt.Errorf("the size line must give %s, but it has %d fields", strings.Join(want, ", "), len(words))
	}
	sizes, err := parseCounts(words)
	if err != nil {
		return err
	}
	m.rows, m.cols, m.count = sizes[0], 1, sizes[len(sizes)-1]
	if !m.vector {
		m.cols = sizes[1]
	}
	if m.symmetry != "general" && m.rows != m.cols {
		return fmt.Errorf("a %s matrix must be square, but this one is %d x %d", m.symmetry, m.rows, m.cols)
	}
	if !m.array {
		return nil
	}
	high, cells := bits.Mul64(uint64(m.rows), uint64(m.cols))
	if high != 0 || cells > maxDim || cells > 0 && max(m.rows, m.cols) > math.MaxInt32 {
		return fmt.Errorf("an array of %d x %d passes the limit of 2^31-1 a side and 2^60 in all", m.rows, m.cols)
	}
	if m.count = int(cells); m.symmetry == "skew-symmetric" {
		m.count = (m.count - m.rows) / 2
	} else if m.symmetry != "general" {
		m.count = (m.count + m.rows) / 2
	}
	return nil
}

func (m *market) record(b *batch, line []byte) error {
	b.words = splitBlanks(b.words[:0], line)
	words := b.words
	if at := slices.IndexFunc(words, func(word []byte) bool { return word[0] == '%' }); at >= 0 {
		words = words[:at]
	}
	if len(words) == 0 {
		return nil
	}
	positions := 2
	if m.array {
		positions = 0
	} else if m.vector {
		positions = 1
	}
	if want := positions + m.kind.Width(); len(words) != want {
		return fmt.Errorf("an entry of this file has %d fields, but this line has %d", want, len(words))
	}
	if positions > 0 {
		col := []byte("1")
		if !m.vector {
			col = words[1]
		}
		if err := m.addPosition(b, words[0], col, "row", "column"); err != nil {
			return err
		}
	}
	for _, word := range words[positions:] {
		if err := b.addValue(word, m.floatBits, false); err != nil {
			return err
		}
	}
	b.records++
	return nil
}

// layOut gives an array's values their positions: column by column, in the lower triangle unless general.
func (m *market) layOut(ctx context.Context, data *Data) error {
	data.RowOf, data.ColOf = make([]uint32, 0, m.count), make([]uint32, 0, m.count)
	for col := 0; len(data.RowOf) < m.count && ctx.Err() == nil; col++ {
		first := map[string]int{"symmetric": col, "hermitian": col, "skew-symmetric": col + 1}[m.symmetry]
		for row := first; row < m.rows; row++ {
			data.RowOf, data.ColOf = append(data.RowOf, uint32(row)), append(data.ColOf, uint32(col))
		}
	}
	return ctx.Err()
}

// mirror adds the negated or conjugate image of each entry off the diagonal.
func (m *market) mirror(in *input, data *Data) error {
	const signBit = 1 << 63
	listed := len(data.RowOf)
	data.lines.note(listed, 0)
	var origins []int // of the images, if they may not fit the type
	for k := range listed {
		if k%parallel.Block == 0 && in.pool.Context.Err() != nil {
			return in.pool.Context.Err()
		}
		if data.RowOf[k] == data.ColOf[k] {
			continue
		}
		data.RowOf, data.ColOf = append(data.RowOf, data.ColOf[k]), append(data.ColOf, data.RowOf[k])
		for part, word := range data.Values.At(k) {
			switch {
			case m.kind == column.Uint && word != 0, m.kind == column.Int && word == signBit:
				return data.Faultf(k, "the mirror image of %s is out of range for %v", data.Values.Text(k), data.Type)
			case m.kind < column.Float:
				word = -word
			case part == 1 || m.symmetry == "skew-symmetric":
				word ^= signBit
			}
			data.Values.Words = append(data.Values.Words, word)
		}
		if m.stated != nil {
			origins = append(origins, k)
		}
	}
	k, err := data.Values.Misfit(in.pool, data.Type)
	if err == nil && k >= 0 {
		k = origins[k-listed]
		return data.Faultf(k, "the mirror image of %s is out of range for %v", data.Values.Text(k), data.Type)
	}
	return err
}

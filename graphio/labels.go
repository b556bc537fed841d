package graphio

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"

	gb "github.com/warpblas/warpblas/graphblas"
	"github.com/warpblas/warpblas/internal/fileio/label"
	sr "github.com/warpblas/warpblas/semiring"
)

// Label is the types by which a program may name its vertices. An integer is the same label as its decimal text.
type Label interface{ ~string | sr.Integer }

func textOf[L Label](name L) string {
	switch v := reflect.ValueOf(name); {
	case v.CanInt():
		return strconv.FormatInt(v.Int(), 10)
	case v.CanUint():
		return strconv.FormatUint(v.Uint(), 10)
	default:
		return v.String()
	}
}

// Labels maps between vertex indices and names. Those from a text file or from [FromEdges] are in order: integers of any size
// by value, then other names by their bytes. It never changes, so goroutines may share it.
//
// On a cluster, labels from a file that do not simply count up are split among the processes. All then call the methods but Len
// together and one at a time, until [Labels.Gather]. A failure in Name or Index is then the error of the cluster's next call.
type Labels struct {
	set *label.Set
	// textual says that they came as strings, whatever they look like.
	textual bool
}

// like returns labels of l's kind.
func (l *Labels) like(set *label.Set, err error) (*Labels, error) {
	if err != nil {
		return nil, fmt.Errorf("%w: %w", gb.ErrArgument, err)
	}
	return &Labels{set, l.textual}, nil
}

// NewLabels names vertex v names[v]. The names must differ, and be UTF-8 that is not empty and has no control
// character but tabs and line ends. Its time is that of sorting them, or linear if they are in order.
func NewLabels[L Label](names []L) (*Labels, error) {
	texts := make([]string, len(names))
	for v, name := range names {
		texts[v] = textOf(name)
		if err := label.Check(texts[v]); err != nil {
			return nil, fmt.Errorf("%w: vertex %d: %w", gb.ErrArgument, v, err)
		}
	}
	return (&Labels{textual: reflect.TypeFor[L]().Kind() == reflect.String}).like(label.OfNames(texts))
}

// Len returns the number of vertices.
func (l *Labels) Len() int { return l.set.Len }

// Name returns the label of vertex v. It panics if there is no such vertex.
func (l *Labels) Name(v int) string {
	l.checkVertex(v)
	return l.set.Name(v)
}

// Index returns the vertex that has a label, in logarithmic time.
func (l *Labels) Index(name string) (v int, found bool) { return l.set.Index(name) }

// AppendName appends the label of vertex v to text, without allocating a string.
func (l *Labels) AppendName(text []byte, v int) []byte {
	l.checkVertex(v)
	return l.set.Append(text, v, label.Plain)
}

// Extend returns labels with a further vertex for each name that l lacks, in the order given. It shares l's memory, and takes logarithmic time for a name.
func (l *Labels) Extend(names ...string) (*Labels, error) { return l.like(l.set.Extend(names)) }

// Subset returns the labels of some distinct vertices, in the order given.
func (l *Labels) Subset(vertices []int) (*Labels, error) {
	if k := slices.IndexFunc(vertices, func(v int) bool { return v < 0 || v >= l.Len() }); k >= 0 {
		return nil, fmt.Errorf("%w: %d is not one of the %d vertices", gb.ErrIndex, vertices[k], l.Len())
	}
	ascending := slices.Compact(slices.Sorted(slices.Values(vertices)))
	set, err := l.set.Subset(ascending)
	if err != nil {
		return nil, err
	} else if slices.Equal(ascending, vertices) {
		return l.like(set, nil)
	}
	names := make([]string, len(vertices))
	for k, v := range vertices {
		place, _ := slices.BinarySearch(ascending, v)
		names[k] = set.Name(place)
	}
	return l.like(label.OfNames(names))
}

// Integers reports whether the labels are int64 numbers in ascending order, and did not come as strings. Parquet and Arrow then get them as integers.
func (l *Labels) Integers() bool { return !l.textual && l.set.Numbered() }

// Gather gives each process of a cluster all the labels, after which it may use them by itself. Without a cluster it does nothing.
func (l *Labels) Gather() error {
	_, err := l.set.Whole()
	return err
}

func (l *Labels) checkVertex(v int) {
	if v < 0 || v >= l.set.Len {
		panic("graphio: vertex out of range")
	}
}

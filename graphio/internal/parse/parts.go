package parse

import (
	"fmt"
	"slices"

	"github.com/warpblas/warpblas/graphio/internal/column"
	"github.com/warpblas/warpblas/internal/cluster/comm"
	"github.com/warpblas/warpblas/internal/host/parallel"
)

// lineBits of a line's number count lines. In a table of several files, the others say which.
const lineBits = 40

// Join makes one table of several files. parts holds this process's, which are those from files[first] on, and is emptied.
func Join(pool parallel.Pool, name string, files []string, first int, parts []*Data, opts Options) (*Data, error) {
	opts.Bipartite = false // each part has its sides already
	r := NewRecords(pool, name, opts)
	type traits struct {
		Weighted, SumsRepeats bool
		Symmetry              Symmetry
	}
	type example struct {
		Name            string
		Traits          traits
		InRows, Textual bool
	}
	var examples []example
	batches := make([]batch, len(parts))
	for k, d := range parts {
		index, err := intern(pool, &r.ids, d.Labels, "", nil)
		if err == nil {
			err = d.Renumber(pool, index)
		}
		if err != nil {
			return nil, err
		}
		for mark := range d.lines {
			d.lines[mark].line += (first + k) << lineBits
		}
		if len(d.RowOf) > 0 {
			examples = append(examples, example{d.Name, traits{d.Values.Kind != column.None, d.SumsRepeats, d.Symmetry}, d.InRows, d.Textual})
		}
		r.isolated, batches[k], parts[k] = append(r.isolated, index...), batch{rows: d.RowOf, cols: d.ColOf, values: d.Values, lines: d.lines}, nil
	}
	everyones, err := comm.Gather(opts.Comm, "Read", examples)
	if err != nil {
		return nil, err
	}
	examples = slices.Concat(everyones...)
	like, kind := example{}, column.None
	for _, e := range examples {
		if like = examples[0]; e.Traits != like.Traits {
			return nil, fmt.Errorf("%s and %s differ in having weights or directions, so they are not one graph (see --columns, --unweighted and --undirected)", like.Name, e.Name)
		} else if like.Traits.Weighted {
			kind = column.Int
		}
	}
	all, err := r.in.concatenate(slices.DeleteFunc(batches, func(b batch) bool { return len(b.rows) == 0 }), kind, batch{})
	if err != nil {
		return nil, err
	}
	r.files, r.inRows = files, like.InRows
	data, err := r.finish(r.in, all)
	if err == nil {
		data.Symmetry, data.SumsRepeats, data.Textual = like.Traits.Symmetry, like.Traits.SumsRepeats, like.Textual
	}
	return data, err
}

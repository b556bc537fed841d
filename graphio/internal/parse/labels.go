package parse

// Giving a table's tuples their labels, across processes and for the two sides of a bipartite graph.

import (
	"strconv"

	"github.com/warpblas/warpblas/internal/fileio/label"
	"github.com/warpblas/warpblas/internal/host/parallel"
)

// finish gives tuples that need no further checks their labels.
func (t *table) finish(in *input, edges *tuples) (*Data, error) {
	data := &Data{Name: in.source.Name, RowOf: edges.rows, ColOf: edges.cols, Values: edges.values, Type: edges.values.Kind.Type(), IsTable: true, InRows: t.inRows, lines: edges.lines, files: t.files}
	err := t.numberVertices(in, data)
	if err == nil {
		err = in.mergeLabels(data)
	}
	if err != nil {
		return nil, err
	}
	if some, err := in.anywhere(len(data.RowOf) > 0); err != nil {
		return nil, err
	} else if !some {
		in.warnOfNoEdges()
	}
	data.Rows, data.Cols = data.Labels.Len, data.Labels.Len
	return data, nil
}

func (in *input) warnOfNoEdges() {
	if in.opts.IsPart {
		return
	} else if len(in.opts.Where) > 0 {
		in.warnf(0, "no row meets the conditions, so there are no edges")
	} else {
		in.warnf(0, "the file has no edges")
	}
}

// mergeLabels replaces this process's labels by those of all, after telling a bipartite graph's sides apart.
func (in *input) mergeLabels(data *Data) (err error) {
	if in.opts.Bipartite {
		if err := data.separateSides(in.pool); err != nil {
			return err
		}
	}
	var index []uint32
	if data.Labels, index, err = label.Merge(in.opts.Comm, data.Labels); err != nil {
		return err
	}
	return data.Renumber(in.pool, index)
}

// separateSides gives sources and targets the prefixes of their sides.
func (d *Data) separateSides(pool parallel.Pool) (err error) {
	var ids label.Dictionary
	for side, ends := range [...][]uint32{d.RowOf, d.ColOf} {
		used := make([]bool, d.Labels.Len)
		for _, v := range ends {
			used[v] = true
		}
		index, err := intern(pool, &ids, d.Labels, [...]string{leftSide, rightSide}[side], used)
		if err != nil {
			return err
		}
		for k, v := range ends {
			ends[k] = index[v]
		}
	}
	d.Labels, err = ids.Renumber(pool, d.RowOf, d.ColOf)
	return err
}

// intern returns the ids of some labels after a prefix. used, unless nil, says which.
func intern(pool parallel.Pool, ids *label.Dictionary, labels *label.Set, prefix string, used []bool) ([]uint32, error) {
	index := make([]uint32, labels.Len)
	return index, pool.Blocks(labels.Len, func(lo, hi int) {
		batch := ids.NewBatch(pool)
		for v := lo; v < hi; v++ {
			switch {
			case used != nil && !used[v]:
			case labels.Named():
				index[v] = batch.Text([]byte(prefix + labels.Name(v)))
			case prefix == "":
				index[v] = batch.Number(labels.Number(v))
			default:
				index[v] = batch.Text(strconv.AppendInt([]byte(prefix), labels.Number(v), 10))
			}
		}
		batch.Resolve(index[lo:hi])
	})
}

package engine

// Some rows of a matrix on the host, with edits applied. What lies between two edits is copied as one stretch, so a hub costs little.

import (
	"context"
	"sort"

	"github.com/warpblas/warpblas/internal/core/store"
	"github.com/warpblas/warpblas/internal/host/parallel"
)

// rowEdits is the edits of some ascending rows. Those of rows[k] lie from starts[k] to starts[k+1], by column.
type rowEdits struct {
	rows, starts []int
	edits        []edit
}

// editsIn returns those of some ascending rows.
func editsIn(tree *editTree, rows []int) rowEdits {
	r := rowEdits{rows: rows, starts: make([]int, 1, len(rows)+1)}
	for _, row := range rows {
		r.edits = editsInRow(r.edits, tree, row)
		r.starts = append(r.starts, len(r.edits))
	}
	return r
}

// allEdits returns those of every row that has any.
func allEdits(tree *editTree) rowEdits {
	r := rowEdits{edits: make([]edit, 0, tree.Len())}
	tree.Ascend(func(e edit) bool {
		if k := len(r.edits); k == 0 || r.edits[k-1].Row != e.Row {
			r.rows, r.starts = append(r.rows, e.Row), append(r.starts, k)
		}
		r.edits = append(r.edits, e)
		return true
	})
	r.starts = append(r.starts, len(r.edits))
	return r
}

// eachRow calls body with the place of each row in r, and that row's slots in a.
func (r rowEdits) eachRow(pool parallel.Pool, a *store.Array, body func(k, start, end int)) {
	const rowsPerTask = 128
	check(pool.Each((len(r.rows)+rowsPerTask-1)/rowsPerTask, func(task int) {
		for k := task * rowsPerTask; k < min((task+1)*rowsPerTask, len(r.rows)); k++ {
			start, end := slotsOfRow(a, r.rows[k])
			body(k, start, end)
		}
	}))
}

// editedRows returns a CSR of r's rows and some number of columns, which the caller releases.
func (e *Engine) editedRows(ctx context.Context, a *store.Array, r rowEdits, cols int) *store.Array {
	pool, indices, offsets := parallel.New(ctx, e.threads), store.Slice[uint32](a.Indices), make([]int64, len(r.rows)+1)
	replaced := make([]struct{ start, end int }, len(r.edits)) // the slot that each edit takes the place of, if any
	r.eachRow(pool, a, func(k, start, end int) {
		n := end - start
		for i := r.starts[k]; i < r.starts[k+1]; i++ {
			at, found := sort.Find(end-start, func(j int) int { return r.edits[i].Col - idAt(a.ColIDs, int(indices[start+j])) })
			replaced[i].start, replaced[i].end = start+at, start+at+oneIf(found)
			n += oneIf(r.edits[i].value != "") - oneIf(found)
		}
		offsets[k+1] = int64(n)
	})
	for k := range r.rows {
		offsets[k+1] += offsets[k]
	}
	out := &store.Array{Format: store.CSR, Rows: len(r.rows), Cols: cols, N: int(offsets[len(r.rows)]), Type: a.Type, Uniform: a.Uniform}
	defer out.Release()
	for _, change := range r.edits {
		if change.value != "" && change.value != out.Uniform {
			out.Uniform = ""
		}
	}
	size := a.Type.Size * oneIf(out.Uniform == "")
	if out.RowIDs, out.Offsets, out.Indices = r.rows, store.Own(offsets), must(e.host.Alloc(4*out.N, false)); size > 0 {
		out.Values = must(e.host.Alloc(size*out.N, false))
	}
	newIndices, values, old := store.Slice[uint32](out.Indices), store.Slice[byte](out.Values), store.Slice[byte](a.Values)
	copyStretch := func(to, start, end int) int {
		if copy(newIndices[to:], indices[start:end]); old != nil {
			copy(values[to*size:], old[start*size:end*size])
		}
		for k := to; k < to+end-start && a.ColIDs != nil; k++ {
			newIndices[k] = uint32(a.ColIDs[newIndices[k]])
		}
		for k := to; k < to+end-start && old == nil && size > 0; k++ {
			copy(values[k*size:], a.Uniform)
		}
		return to + end - start
	}
	r.eachRow(pool, a, func(k, start, end int) {
		to := int(offsets[k])
		for i := r.starts[k]; i < r.starts[k+1]; i++ {
			if to, start = copyStretch(to, start, replaced[i].start), replaced[i].end; r.edits[i].value != "" {
				newIndices[to] = uint32(r.edits[i].Col)
				copy(values[to*size:][:size], r.edits[i].value)
				to++
			}
		}
		copyStretch(to, start, end)
	})
	return out.Share()
}

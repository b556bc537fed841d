package main

import (
	"slices"
	"strings"
)

// row is an operation with one choice of storages and mask.
type row struct {
	*operation
	name string
	// result is the destination. Its storage is that of its old entries, or "" if it starts empty.
	result   operand
	operands []operand
	// mask has no storage if there is none.
	mask               operand
	valued, complement bool
}

func allRows(scale int) (rows []row) {
	for k := range operations {
		op := &operations[k]
		for storages := range strings.FieldsSeq(op.storages) {
			for mask := range strings.FieldsSeq(op.masks) {
				if r, ok := newRow(op, storages, mask, scale); ok {
					rows = append(rows, r)
				}
			}
		}
	}
	return rows
}

// newRow returns false if a dense mask would have to cover huge dimensions.
func newRow(op *operation, storages, mask string, scale int) (r row, ok bool) {
	r = row{operation: op, name: op.name + "/" + storages + "/" + mask}
	mask, r.complement = strings.CutPrefix(mask, "not-")
	if mask == "none" {
		mask = ""
	}
	if r.valued = mask == "valued"; r.valued {
		mask = bitmap
	}
	old, inputs, updates := strings.Cut(storages, "=")
	if !updates {
		old, inputs = "", storages
	}
	kinds, shapes := append([]string{mask, old}, strings.Split(inputs, ",")...), strings.Fields(op.shapes)
	shapes = slices.Insert(shapes, 0, shapes[0])
	dense := map[string]bool{}
	for k, shape := range shapes {
		dense[shape] = dense[shape] || isDense(kinds[k])
	}
	lengths := axisLengths(scale, dense["nn"] || dense["mm"], slices.Contains(kinds, huge))
	all := make([]operand, len(shapes))
	for k, shape := range shapes {
		all[k] = operand{storage: kinds[k], rows: lengths[shape[0]], cols: 1, vector: len(shape) == 1, seed: k}
		if !all[k].vector {
			all[k].cols = lengths[shape[1]]
		}
	}
	r.mask, r.result, r.operands = all[0], all[1], all[2:]
	return r, !isDense(mask) || !slices.Contains(kinds, huge)
}

// axisLengths gives the letters of an operation's shapes their values. A square is smaller if it is stored densely.
func axisLengths(scale int, denseSquare, stretched bool) map[byte]int {
	root := 1 << (scale / 2)
	n, m, long := 1<<scale, 1<<(scale-3), 1<<(scale+4)
	if denseSquare {
		n, m = 4*root, root
	}
	quarter := n / 4
	if stretched {
		n, m, long = n*stretch, m*stretch, long*stretch
	}
	return map[byte]int{
		'n': n, 'm': m, 'L': long, 'd': 2 * n, 'q': quarter, 'Q': long / 4, 'h': min(fewEntries, quarter),
		'w': 32, '1': 1, 'k': root / 2, 'K': root * root / 4,
	}
}

// readsAll reports whether the work must read the whole of its operands, and not just as much as it writes.
func (r row) readsAll() bool {
	return !r.partial && (r.mask.storage != few || r.complement) &&
		!slices.ContainsFunc(r.operands, func(x operand) bool { return x.storage == few })
}

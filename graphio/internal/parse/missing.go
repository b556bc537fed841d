package parse

import (
	"slices"
	"strings"
	"sync"

	"github.com/warpblas/warpblas/internal/cluster/comm"
	"github.com/warpblas/warpblas/internal/fileio/label"
)

// What databases, R, pandas, spreadsheets and other programs write for a missing value.
var (
	missingMarks = strings.Fields(`NULL null Null (null) <null> [NULL] \N nan NaN NAN -nan <NA> N/A n/a #N/A #NA #REF! #VALUE! #NULL! #DIV/0! #NAME? #NUM!`)
	// These may also be real names, such as NA for Namibia.
	missingWords = strings.Fields(`NA na N.A. None none NONE nil undefined missing Missing unknown Unknown UNKNOWN ? . - --`)
	allMissing   = slices.Concat(missingMarks, missingWords)
)

func isMissing(text []byte) bool { return slices.Contains(allMissing, asString(text)) }

func isBlankOrMissing(text []byte) bool { return len(text) == 0 || isMissing(text) }

func lacksEnd(row sampleRow, r roles) bool {
	return isBlankOrMissing(row.cell(r.source)) || isBlankOrMissing(row.cell(r.target))
}

const missingAdvice = "--missing skip leaves out such rows, and --missing keep makes it a vertex"

// checkMissingIDs refuses a mark for a missing value in a column that mostly holds numbers. Among names it warns.
func (t *table) checkMissingIDs(in *input, data *Data, named bool) error {
	labels := data.Labels
	if !named || in.opts.Missing != "" || in.opts.Vertices != nil {
		return nil
	}
	const name, number, missing = 0, 1, 2
	kinds, marked := make([]uint8, labels.Len), false
	for _, mark := range allMissing {
		if v, found := labels.Index(mark); found {
			kinds[v], marked = missing, true
		}
	}
	if marked, err := in.anywhere(marked); err != nil || !marked {
		return err
	}
	err := in.pool.Blocks(labels.Len, func(lo, hi int) {
		for v := lo; v < hi; v++ {
			if labels.Names == nil || label.IsWhole(labels.Names[v]) {
				kinds[v] = number
			}
		}
	})
	if err != nil {
		return err
	}
	columns := [2][]uint32{data.RowOf, data.ColOf}
	first := func(ends []uint32, test func(v uint32) bool) (int, error) {
		return in.pool.First(len(ends), func(lo, hi int) int {
			if k := slices.IndexFunc(ends[lo:hi], test); k >= 0 {
				return lo + k
			}
			return -1
		})
	}
	counts, err := countKinds(in, columns, kinds)
	if err != nil {
		return err
	}
	warning := ""
	for c, ends := range columns {
		among := counts[c]
		if among[name]+among[number] == 0 {
			among = counts[1-c]
		}
		numbered := among[number] >= max(among[name], 1)
		k, err := first(ends, func(v uint32) bool {
			return kinds[v] == missing && (numbered || slices.Contains(missingMarks, labels.Names[v]))
		})
		switch {
		case err != nil:
			return err
		case k >= 0 && numbered:
			return data.Faultf(k, "%s among numbers marks a missing id, and as a vertex it would join unrelated rows; %s", labels.Names[ends[k]], missingAdvice)
		case k >= 0:
			warning = data.Faultf(k, "%s is read as a name, though it may mark a missing one; %s", labels.Names[ends[k]], missingAdvice).Error()
		}
	}
	if warning != "" {
		in.opts.Warn(warning)
	}
	return nil
}

// countKinds counts the ends of each kind in each column.
func countKinds(in *input, columns [2][]uint32, kinds []uint8) (counts [2][3]int, err error) {
	var mu sync.Mutex
	err = in.pool.Blocks(len(columns[0]), func(lo, hi int) {
		for c, ends := range columns {
			var own [3]int
			for _, v := range ends[lo:hi] {
				own[kinds[v]]++
			}
			mu.Lock()
			for kind, n := range own {
				counts[c][kind] += n
			}
			mu.Unlock()
		}
	})
	if err != nil {
		return counts, err
	}
	all, err := comm.Gather(in.opts.Comm, "Read", counts)
	counts = [2][3]int{}
	for _, own := range all {
		for k := range 2 * 3 {
			counts[k/3][k%3] += own[k/3][k%3]
		}
	}
	return counts, err
}

package main

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"

	"github.com/spf13/cobra"

	gb "github.com/warpblas/warpblas/graphblas"
	"github.com/warpblas/warpblas/graphio"
	sr "github.com/warpblas/warpblas/semiring"
)

// metrics holds the values of --metric, with the names that SciPy, scikit-learn and Faiss use.
var metrics = map[string]gb.Metric{
	"l2": gb.L2, "euclidean": gb.L2,
	"squared-l2": gb.SquaredL2, "sqeuclidean": gb.SquaredL2,
	"cosine": gb.Cosine, "cos": gb.Cosine,
	"inner-product": gb.InnerProduct, "dot": gb.InnerProduct, "ip": gb.InnerProduct,
}

// workPerCentre is the work of comparing one coordinate with one centre, as run.workPerEntry counts it. A CPU
// thread does about 2^35 such products a second. A GPU is over 1,000 times as fast, so its own time is left out.
const workPerCentre = 1e9 / (1 << 35) / pageRankNanoseconds

// nearestSearch is what grb nearest is asked to find.
type nearestSearch struct {
	k    int
	opts gb.NearestOptions
}

func (a *app) nearestCommand() *cobra.Command {
	var search nearestSearch
	var metric string
	cmd, s := a.fileCommand("nearest POINTS CENTRES", "The nearest centres to each point, found exactly", func(r *run) error { return search.run(r) })
	cmd.Long = cmd.Short + `.

POINTS and CENTRES are matrices of equal width, with a point in each row. CSV, TSV and plain text are read
as rows of numbers, not as edges; a first column of names labels them. The flags for reading apply to both files.`
	cmd.Example = "  grb nearest homes.csv shops.csv --columns lat,lon\n  grb nearest words.txt words.txt --exclude-self --k 10 --metric cosine"
	s.read.Dense = true
	flags := cmd.Flags()
	s.addResultFlags(flags)
	flags.StringSliceVar(&s.read.Columns, "columns", nil, "a table's `COLUMNS` of coordinates: names, numbers from 1, or ranges such as 2-5 and 2-")
	flags.IntVar(&search.k, "k", 1, "find the `K` nearest centres of each point")
	flags.StringVar(&metric, "metric", "l2", "`METRIC`: l2, squared-l2, cosine, or inner-product, of which the largest is nearest")
	flags.BoolVar(&search.opts.ExcludeSelf, "exclude-self", false, "when both files hold the same rows, keep each point from finding itself")
	cmd.PreRunE = func(*cobra.Command, []string) error {
		var known bool
		if search.opts.Metric, known = metrics[metric]; !known {
			return fmt.Errorf("--metric must be l2, squared-l2, cosine or inner-product, not %q", metric)
		}
		return requireAtLeast(cmd, "k", search.k, 1)
	}
	return cmd
}

func (s nearestSearch) run(r *run) error {
	if err := r.beginReading(); err != nil {
		return err
	}
	points, err := r.readInput(r.args[0])
	centres := points
	if err == nil && r.args[0] != r.args[1] && !sameFile(r.args[0], r.args[1]) {
		centres, err = r.readInput(r.args[1])
	}
	if err == nil {
		err = s.checkOperands(r, points, centres)
	}
	if err != nil {
		return err
	}
	r.workPerEntry = workPerCentre * float64(centres.Rows)
	if err := r.beginBuilding(points.Entries); err != nil {
		return err
	}
	if points.Kind == reflect.Float32 && centres.Kind == reflect.Float32 {
		return findNearest[float32](r, s, points, centres)
	}
	return findNearest[float64](r, s, points, centres)
}

// candidates returns the number of centres that a point may find.
func (s nearestSearch) candidates(centres int) int {
	if s.opts.ExcludeSelf {
		return centres - 1
	}
	return centres
}

func (s nearestSearch) checkOperands(r *run, points, centres *graphio.Contents) error {
	pointFile, centreFile := inputName(r.args[0]), inputName(r.args[1])
	switch {
	case points.Cols != centres.Cols:
		return fmt.Errorf("the points in %s have %d coordinates, but the centres in %s have %d", pointFile, points.Cols, centreFile, centres.Cols)
	case s.opts.ExcludeSelf && points.Rows != centres.Rows:
		return fmt.Errorf("--exclude-self needs the same rows in both files, but %s has %d and %s has %d", pointFile, points.Rows, centreFile, centres.Rows)
	case points.Rows > 0 && s.candidates(centres.Rows) == 0:
		return fmt.Errorf("%s has no centre that a point could find", centreFile)
	}
	if err := cmp.Or(checkRowCount(pointFile, points.Rows, "rows"), checkRowCount(centreFile, centres.Rows, "rows")); err != nil {
		return err
	}
	if s.opts.ExcludeSelf && points != centres {
		pointLabels, centreLabels := points.RowLabels(), centres.RowLabels()
		for i := range points.Rows {
			if a, b := pointLabels.Name(i), centreLabels.Name(i); a != b {
				return fmt.Errorf("--exclude-self needs the same rows in both files, but %s has %q where %s has %q", pointFile, a, centreFile, b)
			}
		}
	}
	return nil
}

func findNearest[T sr.Float](r *run, s nearestSearch, points, centres *graphio.Contents) error {
	x, err := buildPoints[T](r, points)
	c := x
	if err == nil && centres != points {
		c, err = buildPoints[T](r, centres)
	}
	if err == nil {
		err = r.engine.Wait()
	}
	if err != nil {
		return err
	}
	r.enter("compute")
	return computeOrMove(r, x, func(ctx context.Context, x *gb.Matrix[T]) (err error) {
		if centres == points {
			c = x
		} else if c, err = onEngine(r.engine, c); err != nil {
			return err
		}
		distances := gb.NewMatrix[T](r.engine, points.Rows, centres.Rows)
		if err := distances.WithContext(ctx).Set(gb.KNearest(x, c, s.k, s.opts)); err != nil {
			return fmt.Errorf("cannot search %s for the points in %s: %w", inputName(r.args[1]), inputName(r.args[0]), err)
		}
		found := neighbours[T]{nearestSearch: s, pointLabels: points.RowLabels(), centreLabels: centres.RowLabels()}
		if found.offsets, found.centres, found.distances, err = distances.CSR(); err != nil {
			return err
		}
		if r.check {
			r.enter("check")
			compared, err := found.check(r.ctx, x, c)
			if err != nil {
				return err
			}
			r.notef("check passed: %s", compared)
		}
		found.warnOfNaN(r)
		return r.write(found.table())
	})
}

// buildPoints builds a file that declares float32 in that type first, so that its values round as declared whatever T is.
func buildPoints[T sr.Float](r *run, contents *graphio.Contents) (*gb.Matrix[T], error) {
	if contents.Kind != reflect.Float32 || reflect.TypeFor[T]().Kind() == reflect.Float32 {
		return graphio.BuildMatrix[T](r.ctx, r.engine, contents)
	}
	narrow, err := graphio.BuildMatrix[float32](r.ctx, r.engine, contents)
	if err != nil {
		return nil, err
	}
	defer narrow.Free()
	m := gb.NewMatrix[T](r.engine, contents.Rows, contents.Cols)
	return m, m.WithContext(r.ctx).Set(gb.Cast[T](narrow))
}

// onEngine returns m, or a copy if it belongs to another engine, as it does once a GPU has taken over.
func onEngine[T sr.Float](eng *gb.Engine, m *gb.Matrix[T]) (*gb.Matrix[T], error) {
	if m.Engine() == eng {
		return m, nil
	}
	data, err := m.MarshalBinary()
	if err != nil {
		return nil, err
	}
	moved := gb.NewMatrix[T](eng, 0, 0)
	return moved, moved.UnmarshalBinary(data)
}

// neighbours is the result of a search in CSR form, with a row for each point.
type neighbours[T sr.Float] struct {
	nearestSearch
	offsets, centres          []int
	distances                 []T
	pointLabels, centreLabels *graphio.Labels
}

// warnOfNaN reports the points that have too few neighbours, which only a distance of NaN causes.
func (n neighbours[T]) warnOfNaN(r *run) {
	wanted, short, first := min(n.k, n.candidates(n.centreLabels.Len())), 0, 0
	for point := n.pointLabels.Len() - 1; point >= 0; point-- {
		if n.offsets[point+1]-n.offsets[point] < wanted {
			short, first = short+1, point
		}
	}
	lack := "no neighbour"
	if wanted > 1 {
		lack = fmt.Sprintf("fewer than %d neighbours", wanted)
	}
	if short > 0 {
		r.warn(fmt.Sprintf("%s for %d of the %d points, such as %q: pairs at a distance of NaN are left out; look for nan or inf in the files",
			lack, short, n.pointLabels.Len(), n.pointLabels.Name(first)))
	}
}

// table lists each point's neighbours nearest first, with ties in the order of the centres.
func (n neighbours[T]) table() table {
	lowestFirst := n.opts.Metric != gb.InnerProduct
	nearer := func(i, j int) int {
		if !lowestFirst {
			return cmp.Or(cmp.Compare(n.distances[j], n.distances[i]), i-j)
		}
		return cmp.Or(cmp.Compare(n.distances[i], n.distances[j]), i-j)
	}
	rows := len(n.distances)
	points, centres, distances := make([]int, 0, rows), make([]int, 0, rows), make([]T, 0, rows)
	var order []int
	for point := range n.pointLabels.Len() {
		order = order[:0]
		for k := n.offsets[point]; k < n.offsets[point+1]; k++ {
			order = append(order, k)
		}
		slices.SortFunc(order, nearer)
		for _, k := range order {
			points, centres, distances = append(points, point), append(centres, n.centres[k]), append(distances, n.distances[k])
		}
	}
	columns := []column{labelColumn("point", n.pointLabels, points), labelColumn("centre", n.centreLabels, centres), valueColumn("distance", distances)}
	return table{rows: rows, columns: columns, rankBy: len(columns) - 1, lowestFirst: lowestFirst}
}

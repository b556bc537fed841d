package main

import (
	"context"
	"fmt"
	"math"
	"math/big"
	"math/bits"
	"reflect"
	"strconv"

	"github.com/spf13/cobra"
	"gonum.org/v1/gonum/floats/scalar"

	"github.com/warpblas/warpblas/internal/cluster/comm"
	"github.com/warpblas/warpblas/internal/core/store"
	"github.com/warpblas/warpblas/internal/fileio/output"
	"github.com/warpblas/warpblas/internal/fileio/snapshot"
	tables "github.com/warpblas/warpblas/internal/fileio/table"
	sr "github.com/warpblas/warpblas/semiring"
)

func (a *app) statsCommand() *cobra.Command {
	return a.graphCommand("stats", "Size, sum and degrees of a graph or any matrix", func(r *run) error {
		n, im, err := r.loadImage()
		if err != nil {
			return err
		}
		defer im.Array.Release()
		f, err := describe(r.ctx, n, im)
		if err != nil {
			return err
		}
		if r.check {
			if err := f.check(n, im); err != nil {
				return err
			}
			r.notef("check: the figures agree with a plain count of the entries")
		}
		return r.write(f.table())
	})
}

// statistics is a list of keys and values.
type statistics struct{ keys, values []string }

func (f *statistics) add(key string, value any) {
	if x, isFloat := value.(float64); isFloat {
		value = string(output.Float(nil, x, 64))
	}
	f.keys, f.values = append(f.keys, key), append(f.values, fmt.Sprint(value))
}

func (f *statistics) table() table {
	cells := func(list []string) output.Cell {
		return func(text []byte, row int) []byte { return append(text, list[row]...) }
	}
	return table{rows: len(f.keys), columns: []column{{Column: tables.Column{Name: "key", Cell: cells(f.keys), IsLabel: true}}, {Column: tables.Column{Name: "value", Cell: cells(f.values)}}}}
}

func describe(ctx context.Context, n *native, im *snapshot.Image) (*statistics, error) {
	f, entries := &statistics{}, im.Total()
	rows, cols := im.Rows, im.Cols
	if im.Vector {
		rows, cols = cols, rows
	}
	f.add("rows", rows)
	f.add("cols", cols)
	f.add("entries", entries)
	values, step := im.Values()
	count, times := im.Array.N, 1
	if step == 0 {
		count, times = min(count, 1), count
	}
	sum, err := sums[im.Array.Type.Kind](im.Comm(), values, count, times)
	if err != nil {
		return nil, err
	}
	f.add("sum", sum)
	if !n.isGraph {
		return f, nil
	}
	d, err := im.Degrees(ctx)
	edges := entries
	if im.Symmetric {
		edges = (entries + d.Loops) / 2
	}
	bit := map[bool]int{true: 1}
	f.add("vertices", rows)
	f.add("edges", edges)
	f.add("self_loops", d.Loops)
	f.add("directed", bit[!im.Symmetric])
	f.add("weighted", bit[n.weighted])
	f.add("isolated", rows-d.Connected)
	f.add("sinks", rows-d.Sources)
	f.add("min_degree", d.MinOut)
	f.add("mean_degree", float64(entries)/float64(max(rows, 1)))
	f.add("max_degree", d.MaxOut)
	f.add("max_in_degree", d.MaxIn)
	return f, err
}

// sums adds the first n of a list of values, and multiplies the sum by times. It adds those of all processes.
var sums = map[reflect.Kind]func(c *comm.Comm, values *store.Buffer, n, times int) (string, error){
	reflect.Int8: exactSum[int8], reflect.Int16: exactSum[int16], reflect.Int32: exactSum[int32], reflect.Int64: exactSum[int64],
	reflect.Bool: exactSum[uint8], reflect.Uint8: exactSum[uint8], reflect.Uint16: exactSum[uint16],
	reflect.Uint32: exactSum[uint32], reflect.Uint64: exactSum[uint64],
	reflect.Float32: floatSum[float32](1), reflect.Float64: floatSum[float64](1),
	reflect.Complex64: floatSum[float32](2), reflect.Complex128: floatSum[float64](2),
}

// exactSum adds in 128 bits, which no count of 64-bit values can overflow.
func exactSum[T sr.Integer](c *comm.Comm, values *store.Buffer, n, times int) (string, error) {
	var high int64
	var low, carry uint64
	for _, x := range store.Slice[T](values)[:n] {
		low, carry = bits.Add64(low, uint64(x), 0)
		if high += int64(carry); x < 0 {
			high--
		}
	}
	sum := big.NewInt(high)
	all, err := comm.Gather(c, "Sum", sum.Lsh(sum, 64).Add(sum, new(big.Int).SetUint64(low)).Mul(sum, big.NewInt(int64(times))))
	if err != nil {
		return "", err
	}
	total := new(big.Int)
	for _, part := range all {
		total.Add(total, part)
	}
	return total.String(), nil
}

// floatSum adds every stride-th float.
func floatSum[T sr.Float](stride int) func(*comm.Comm, *store.Buffer, int, int) (string, error) {
	return func(c *comm.Comm, values *store.Buffer, n, times int) (string, error) {
		all, err := comm.Gather(c, "Sum", compensatedSum(store.Slice[T](values), n, stride)*float64(times))
		return string(output.Float(nil, compensatedSum(all, len(all), 1), 64)), err
	}
}

// compensatedSum carries the rounding errors along (Neumaier's method).
func compensatedSum[T sr.Float](list []T, n, stride int) float64 {
	var sum, lost float64
	for k := range n {
		large, small := sum, float64(list[k*stride])
		if math.Abs(small) > math.Abs(large) {
			large, small = small, large
		}
		sum = large + small
		lost += large - sum + small
	}
	if math.IsInf(sum, 0) {
		return sum
	}
	return sum + lost
}

// check recounts the statistics independently: with maps, and by parsing the values' printed text.
func (f *statistics) check(n *native, im *snapshot.Image) error {
	var sum, size float64
	var loops, upper, maxOut, maxIn int
	out, in, touched := map[int]int{}, map[int]int{}, map[int]bool{}
	values, step := im.Values()
	cell := output.Values(im.Array.Type, values)
	im.Entries(0, im.Array.N, func(k, row, col int) {
		var x float64
		_, _ = fmt.Sscan(string(cell(nil, k*step)), &x) // a failure leaves 0, which shows as a difference
		sum, size = sum+x, size+math.Abs(x)
		out[row]++
		in[col]++
		maxOut, maxIn, touched[row], touched[col] = max(maxOut, out[row]), max(maxIn, in[col]), true, true
		if row == col {
			loops++
		}
		if row <= col || !im.Symmetric {
			upper++
		}
	})
	counts := map[string]int{}
	if n.isGraph {
		counts = map[string]int{
			"edges": upper, "self_loops": loops, "isolated": im.Rows - len(touched), "sinks": im.Rows - len(out),
			"max_degree": maxOut, "max_in_degree": maxIn,
		}
	}
	const tolerance = 1e-6 // of the sum of magnitudes: float32 values print to about 7 digits
	for i, key := range f.keys {
		got, _ := strconv.ParseFloat(f.values[i], 64)
		if want, counted := counts[key]; counted && f.values[i] != strconv.Itoa(want) {
			return fmt.Errorf("check failed: %s is %s, but a plain count gives %d", key, f.values[i], want)
		} else if key == "sum" && !scalar.Same(got, sum) && !scalar.EqualWithinAbs(got, sum, tolerance*size) {
			return fmt.Errorf("check failed: the sum is %s, but a plain sum gives %v", f.values[i], sum)
		}
	}
	return nil
}

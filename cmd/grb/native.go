package main

import (
	"reflect"

	gb "github.com/warpblas/warpblas/graphblas"
	"github.com/warpblas/warpblas/graphio"
	"github.com/warpblas/warpblas/internal/engine"
	"github.com/warpblas/warpblas/internal/fileio/snapshot"
	sr "github.com/warpblas/warpblas/semiring"
)

// native is a file loaded in its own element type and shape, for the commands that take any matrix.
type native struct {
	object *engine.Object
	// isGraph holds for a square matrix.
	isGraph, weighted bool
	// save writes to the named file, or to standard output for "-".
	save func(name string, opts graphio.WriteOptions) error
	// induced returns a subgraph, if this is a graph.
	induced func(choice) (*native, error)
}

// loadNative keeps to the CPU unless told otherwise, since its callers want the entries on the host.
func (r *run) loadNative() (*native, error) {
	r.workPerEntry = 0
	contents, err := r.open()
	if err != nil {
		return nil, err
	}
	kind := contents.Kind
	if kind == reflect.Bool && !contents.Weighted {
		kind = reflect.Int64 // so that repeats can be counted
	}
	return nativeBuilders[kind](r, contents)
}

var nativeBuilders = map[reflect.Kind]func(*run, *graphio.Contents) (*native, error){
	reflect.Bool: buildAs[bool], reflect.Float32: buildAs[float32], reflect.Float64: buildAs[float64],
	reflect.Int8: buildAs[int8], reflect.Int16: buildAs[int16], reflect.Int32: buildAs[int32], reflect.Int64: buildAs[int64],
	reflect.Uint8: buildAs[uint8], reflect.Uint16: buildAs[uint16], reflect.Uint32: buildAs[uint32], reflect.Uint64: buildAs[uint64],
	reflect.Complex64: buildAs[complex64], reflect.Complex128: buildAs[complex128],
}

func buildAs[T sr.Scalar](r *run, contents *graphio.Contents) (*native, error) {
	n := &native{weighted: contents.Weighted}
	var err error
	switch {
	case !contents.Vector && contents.Rows == contents.Cols:
		return nativeGraph(r, func() (*graphio.Graph[T], error) { return graphio.BuildGraph[T](r.ctx, r.engine, contents) })
	case contents.Vector:
		var v *gb.Vector[T]
		v, err = graphio.BuildVector[T](r.ctx, r.engine, contents)
		n.object, n.save = engine.ObjectOf(v), func(name string, opts graphio.WriteOptions) error { return graphio.SaveVector(r.ctx, name, v, opts) }
	default:
		var m *gb.Matrix[T]
		m, err = graphio.BuildMatrix[T](r.ctx, r.engine, contents)
		n.object, n.save = engine.ObjectOf(m), func(name string, opts graphio.WriteOptions) error { return graphio.SaveMatrix(r.ctx, name, m, opts) }
	}
	return n, err
}

func nativeGraph[T sr.Scalar](r *run, build func() (*graphio.Graph[T], error)) (*native, error) {
	g, err := build()
	if err != nil {
		return nil, err
	}
	return &native{
		object: engine.ObjectOf(g.Matrix), isGraph: true, weighted: g.Weighted,
		save: func(name string, opts graphio.WriteOptions) error {
			if name == "-" {
				return graphio.Write(r.ctx, r.stdout, g, opts)
			}
			return graphio.Save(r.ctx, name, g, opts)
		},
		induced: func(c choice) (*native, error) {
			return nativeGraph(r, func() (*graphio.Graph[T], error) { return induce(r, g, c) })
		},
	}, nil
}

// loadImage returns the entries of any matrix on the host: on a cluster this process's band, unless all are to be checked.
func (r *run) loadImage() (*native, *snapshot.Image, error) {
	n, err := r.loadNative()
	if err != nil {
		return nil, nil, err
	}
	r.enter("compute")
	if r.check {
		im, err := n.object.Image()
		return n, im, err
	}
	im, err := n.object.Band(r.ctx)
	return n, im, err
}

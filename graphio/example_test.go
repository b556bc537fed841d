package graphio_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	gb "github.com/warpblas/warpblas/graphblas"
	"github.com/warpblas/warpblas/graphio"
	sr "github.com/warpblas/warpblas/semiring"
)

func ExampleLoad() {
	g, err := graphio.Load[float32](context.Background(), gb.NewEngine(), "grid:3", graphio.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(g.Labels.Len(), "vertices,", g.Matrix.NVals()/2, "edges")
	// Output: 9 vertices, 12 edges
}

func ExampleRead() {
	ctx := context.Background()
	contents, err := graphio.Read(ctx, strings.NewReader("From;To;Weight\nOslo;Bergen;463,5\n"), "roads.csv", graphio.Options{})
	if err != nil {
		log.Fatal(err)
	}
	g, err := graphio.BuildGraph[float64](ctx, gb.NewEngine(), contents)
	if err != nil {
		log.Fatal(err)
	}
	if err := graphio.Write(ctx, os.Stdout, g, graphio.WriteOptions{Format: graphio.CSV}); err != nil {
		log.Fatal(err)
	}
	// Output:
	// source,target,weight
	// Oslo,Bergen,463.5
}

// Open tells the size and the type before anything is built.
func ExampleOpen() {
	contents, err := graphio.Open(context.Background(), "testdata/version1/full.grb", graphio.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(contents.Rows, contents.Cols, contents.Kind)
	// Output: 2 3 int16
}

// A snapshot keeps the labels, and loads without parsing.
func ExampleSave() {
	ctx, eng := context.Background(), gb.NewEngine()
	folder, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(folder)
	name := filepath.Join(folder, "grid.grb.zst")

	g, err := graphio.Load[float32](ctx, eng, "grid:3", graphio.Options{})
	if err == nil {
		err = graphio.Save(ctx, name, g, graphio.WriteOptions{})
	}
	if err == nil {
		g, err = graphio.Load[float32](ctx, eng, name, graphio.Options{})
	}
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(g.Labels.Len(), g.Directed)
	// Output: 9 false
}

func ExampleLabels() {
	ctx := context.Background()
	text := strings.NewReader("day,caller,callee\nmon,Zoë,Ann\ntue,Ann,42\n")
	contents, err := graphio.Read(ctx, text, "calls.csv", graphio.Options{Columns: []string{"caller", "callee"}})
	if err != nil {
		log.Fatal(err)
	}
	g, err := graphio.BuildGraph[bool](ctx, gb.NewEngine(), contents)
	if err != nil {
		log.Fatal(err)
	}
	caller, _ := g.Labels.Index("Zoë")
	for callee := range g.Matrix.Row(caller) {
		fmt.Println(caller, "calls", callee, "who is", g.Labels.Name(callee))
	}
	// Output: 2 calls 1 who is Ann
}

func ExampleWriteTable() {
	ctx, eng := context.Background(), gb.NewEngine()
	g, err := graphio.FromEdges(ctx, eng, []string{"bo", "bo", "cy"}, []string{"ann", "cy", "ann"}, []int{5, 20, 7}, graphio.Options{})
	if err != nil {
		log.Fatal(err)
	}
	paid, most := gb.NewVector[int](eng, g.Labels.Len()), gb.NewVector[int](eng, g.Labels.Len())
	if err := errors.Join(paid.Set(gb.ReduceRows(sr.Sum, g.Matrix)), most.Set(gb.ArgMaxRows(g.Matrix))); err != nil {
		log.Fatal(err)
	}
	columns := []graphio.Column{graphio.ValueColumn("paid", paid), graphio.VertexColumn("mostly to", most)}
	if err := graphio.WriteTable(ctx, os.Stdout, g.Labels, columns, graphio.WriteOptions{Format: graphio.CSV}); err != nil {
		log.Fatal(err)
	}
	// Output:
	// vertex,paid,mostly to
	// bo,25,cy
	// cy,7,ann
}

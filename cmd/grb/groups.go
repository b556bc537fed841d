package main

import (
	"cmp"
	"slices"

	"github.com/spf13/cobra"

	"github.com/warpblas/warpblas/algo"
	gb "github.com/warpblas/warpblas/graphblas"
	"github.com/warpblas/warpblas/internal/testing/verify"
)

// groupCommand returns a graph command whose body ends in writeGroups.
func (a *app) groupCommand(name, short string, body func(*run) error) *cobra.Command {
	cmd, s := a.graphFileCommand(name+" GRAPH", short, body)
	s.addResultFlags(cmd.Flags())
	cmd.Flags().BoolVar(&s.sizes, "sizes", false, "write a row for each group with its size, largest first")
	return cmd
}

// writeGroups checks and writes a result that puts each vertex in a group, named by a vertex.
// --top takes the members of the largest groups, or with --sizes the largest groups.
func writeGroups[W algo.Weight](r graphRun[W], name string, result *gb.Vector[int], test func(*verify.Graph, []int) (string, error)) error {
	vertices, groups, err := result.Tuples()
	if err == nil {
		err = r.checkResult(func(host *verify.Graph) (string, error) { return test(host, groups) })
	}
	if err != nil {
		return err
	}
	sizeOf := make([]int, len(groups))
	for _, group := range groups {
		sizeOf[group]++
	}
	if r.sizes {
		return r.writeSizes(name, sizeOf)
	}
	bySize := r.vertexColumn(name, groups)
	bySize.compare = func(a, b int) int { return cmp.Or(sizeOf[groups[a]]-sizeOf[groups[b]], groups[b]-groups[a]) }
	return r.write(table{rows: len(groups), columns: []column{r.vertexColumn("vertex", vertices), bySize}, rankBy: 1})
}

// writeSizes writes the groups that have members, largest first and in label order on a tie.
func (r *run) writeSizes(name string, sizeOf []int) error {
	var groups []int
	for group, size := range sizeOf {
		if size > 0 {
			groups = append(groups, group)
		}
	}
	slices.SortFunc(groups, func(a, b int) int { return cmp.Or(sizeOf[b]-sizeOf[a], a-b) })
	sizes := make([]int, len(groups))
	for row, group := range groups {
		sizes[row] = sizeOf[group]
	}
	return r.write(table{rows: len(groups), columns: []column{r.vertexColumn(name, groups), valueColumn("size", sizes)}, rankBy: 1})
}

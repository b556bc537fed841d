// Package generate draws the edges of synthetic graphs. Every random number is
// a function of the seed and a position, so threads cannot change the result.
package generate

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/warpblas/warpblas/internal/cluster/comm"
	"github.com/warpblas/warpblas/internal/host/parallel"
)

const (
	edgesPerVertex = 16
	// MaxWeight is the largest weight; the smallest is 1.
	MaxWeight = 255
	// The largest sizes whose vertex count stays under 2^31.
	maxScale = 30
	maxSide  = 46340
)

// Spec names a graph. Size is the side of a grid, else log2 of the vertex count.
type Spec struct {
	Family string
	Size   int
	Seed   uint64
}

var largest = map[string]int{"kron": maxScale, "urand": maxScale, "planted": maxScale, "grid": maxSide}

// Names reports whether text starts like a generator's name, valid or not.
func Names(text string) bool {
	family, _, found := strings.Cut(text, ":")
	return found && largest[family] > 0
}

// Parse reads FAMILY:SIZE or FAMILY:SIZE:SEED.
func Parse(text string) (Spec, error) {
	if !Names(text) {
		return Spec{}, fmt.Errorf("%s: a generated graph is kron:SCALE, urand:SCALE, planted:SCALE or grid:SIDE", text)
	}
	parts := strings.SplitN(text, ":", 3)
	spec := Spec{Family: parts[0]}
	var err error
	if spec.Size, err = strconv.Atoi(parts[1]); err != nil || spec.Size < 1 || spec.Size > largest[spec.Family] {
		return Spec{}, fmt.Errorf("%s: the size must be a whole number from 1 to the limit of %d", text, largest[spec.Family])
	}
	if len(parts) == 3 {
		if spec.Seed, err = strconv.ParseUint(parts[2], 10, 64); err != nil {
			return Spec{}, fmt.Errorf("%s: the seed must be a whole number from 0 to 2^64-1", text)
		}
	}
	return spec, nil
}

// Vertices returns the number of vertices.
func (s Spec) Vertices() int {
	if s.Family == "grid" {
		return s.Size * s.Size
	}
	return 1 << s.Size
}

// Draws returns the number of edges that Edges returns, repeats included.
func (s Spec) Draws() int {
	if s.Family == "grid" {
		return 2 * s.Size * (s.Size - 1)
	}
	return edgesPerVertex << s.Size
}

// Edges returns this process's share of the graph's edges, with rows[k] > cols[k]. An edge may repeat. c may be nil.
func (s Spec) Edges(pool parallel.Pool, c *comm.Comm) (rows, cols []uint32, err error) {
	if s.Family == "grid" {
		top, bottom := c.Share(s.Size)
		before := func(y int) int { return y*(s.Size-1) + max(y-1, 0)*s.Size }
		rows, cols = parallel.Make[uint32](before(bottom)-before(top)), parallel.Make[uint32](before(bottom)-before(top))
		return rows, cols, pool.Each(bottom-top, func(y int) {
			k := before(top+y) - before(top)
			gridRow(rows[k:], cols[k:], s.Size, top+y)
		})
	}
	first, end := c.Share((s.Draws() + parallel.Block - 1) / parallel.Block) // whole blocks, since each has a stream of its own
	first, end = min(first*parallel.Block, s.Draws()), min(end*parallel.Block, s.Draws())
	rows, cols = parallel.Make[uint32](end-first), parallel.Make[uint32](end-first)
	draw := s.uniform
	switch s.Family {
	case "kron":
		draw = newKronecker(s).draw
	case "planted":
		draw = s.planted()
	}
	return rows, cols, pool.Blocks(len(rows), func(lo, hi int) {
		random := stream(s.key(edgeKey) + parallel.Mix(uint64(first+lo)))
		// A self-loop is replaced by a copy of the previous edge, which the build drops as a repeat.
		var row, col uint32
		for row == col {
			row, col = draw(&random)
		}
		for k := lo; k < hi; k++ {
			rows[k], cols[k] = max(row, col), min(row, col)
			if u, v := draw(&random); u != v {
				row, col = u, v
			}
		}
	})
}

// Weights returns a weight for each edge. It depends only on the edge's ends, so repeats agree.
func (s Spec) Weights(pool parallel.Pool, rows, cols []uint32) ([]uint8, error) {
	weights, key := make([]uint8, len(rows)), s.key(weightKey)
	return weights, pool.Blocks(len(rows), func(lo, hi int) {
		for k := lo; k < hi; k++ {
			random := parallel.Mix(key+(uint64(rows[k])<<32|uint64(cols[k]))*parallel.Gamma) >> 32
			weights[k] = uint8(1 + random*MaxWeight>>32)
		}
	})
}

// The independent uses of one seed.
const (
	edgeKey = 1 + iota
	weightKey
	shuffleKey
)

func (s Spec) key(use uint64) uint64 { return parallel.Mix(parallel.Mix(s.Seed) + use*parallel.Gamma) }

// stream is a SplitMix64 generator.
type stream uint64

func (s *stream) next() uint64 {
	*s += parallel.Gamma
	return parallel.Mix(uint64(*s))
}

func (s Spec) uniform(random *stream) (u, v uint32) {
	bits, mask := random.next(), uint32(1)<<s.Size-1
	return uint32(bits) & mask, uint32(bits>>32) & mask
}

// planted draws three edges in four within a block of 256 vertices, and the others anywhere. Ids are then shuffled.
func (s Spec) planted() func(*stream) (u, v uint32) {
	const block, outside = 256, 4
	ids := newShuffle(s)
	return func(random *stream) (u, v uint32) {
		if u, v = s.uniform(random); random.next()%outside != 0 {
			v = u&^(block-1) | v%block
		}
		return ids.permute(u), ids.permute(v)
	}
}

// gridRow writes the edges from row y of the grid upward and leftward, in sorted order.
func gridRow(rows, cols []uint32, side, y int) {
	k := 0
	for x := range side {
		vertex := uint32(y*side + x)
		if y > 0 {
			rows[k], cols[k] = vertex, vertex-uint32(side)
			k++
		}
		if x > 0 {
			rows[k], cols[k] = vertex, vertex-1
			k++
		}
	}
}

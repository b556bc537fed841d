package crosscheck_test

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	gb "github.com/warpblas/warpblas/graphblas"
	"github.com/warpblas/warpblas/graphio"
	cc "github.com/warpblas/warpblas/internal/testing/crosscheck"
	"github.com/warpblas/warpblas/internal/testing/model"
	sr "github.com/warpblas/warpblas/semiring"
)

// withPendingEdits puts in the place of a matrix a clone that has its entries only through edits and growth.
func withPendingEdits(t *testing.T, session *cc.Session, o *cc.Object, random *rand.Rand) {
	if o == nil || o.Shape.Vector || len(o.Want.Entries) == 0 || o.Storage != cc.Sparse && o.Storage != cc.Symmetric {
		return
	}
	entries, earlier, symmetric := o.Want.Sorted(), *o, o.Storage == cc.Symmetric
	earlier.Want.Entries = maps.Clone(o.Want.Entries)
	shrink := random.IntN(2)
	earlier.Shape.Rows, earlier.Shape.Cols = o.Shape.Rows-shrink, o.Shape.Cols-shrink
	var edited []model.Position
	for k := range 6 {
		p := []model.Position{pick(random, entries).Position, {Row: random.IntN(o.Shape.Rows), Col: random.IntN(o.Shape.Cols)}}[k%2]
		mirrored, x, absent := []model.Position{p, {Row: p.Col, Col: p.Row}}[:1+bit(symmetric)], cc.Exactly(o.Type.Random(random)), random.IntN(2) == 0
		for _, p := range mirrored {
			if edited, earlier.Want.Entries[p] = append(edited, p), x; absent {
				delete(earlier.Want.Entries, p)
			}
		}
	}
	maps.DeleteFunc(earlier.Want.Entries, func(p model.Position, _ cc.Claim) bool {
		return p.Row >= earlier.Shape.Rows || p.Col >= earlier.Shape.Cols
	})
	for _, e := range entries {
		if _, has := earlier.Want.Entries[e.Position]; !has {
			edited = append(edited, e.Position)
		}
	}
	base, err := session.Live(&earlier)
	require.NoError(t, err)
	live := base.Clone()
	session.Adopt(o, live)
	require.NoError(t, live.Resize(o.Shape))
	for _, p := range edited {
		if claim, has := o.Want.Entries[p]; has {
			require.NoError(t, live.SetAt(p, claim.Value))
		} else {
			require.NoError(t, live.Remove(p))
		}
	}
}

func TestEveryOperationSeesPendingEdits(t *testing.T) {
	onEveryBackendAndStandIn(t, func(t *testing.T, b *backend) {
		b.expectNoLeaks(t)
		random, each := rand.New(rand.NewPCG(*seed, 0)), 12
		if b.compiles() || testing.Short() {
			each = 2
		}
		for _, op := range slices.Concat(cc.Operations, slices.Repeat(operations("MxV VxM MxM Extract Assign SubAssign EWiseMultBroadcast"), 8)) {
			for range each {
				c := catalog().RandomChoice(random.Uint64(), []*cc.Operation{op}, []cc.Size{cc.Small, cc.Small, cc.Warp, cc.Huge})
				if c.Operands[random.IntN(2)] = cc.Sparse; b.compiles() && slices.Contains(catalog().TypesOf(op), cc.TypeOf[int64]()) {
					c.Type, c.Nesting = cc.TypeOf[int64](), cc.Plain
				}
				st, session, seen := catalog().Draw(c), cc.NewSession(b.Engine), map[*cc.Object]bool{}
				edit := func(o *cc.Object) {
					if !seen[o] {
						seen[o] = true
						withPendingEdits(t, session, o, random)
					}
				}
				edit(st.Dest)
				st.Walk(func(term *cc.Term) { edit(term.Object) })
				require.NoError(t, session.Run(st), "%v", st)
				require.NoError(t, session.Check(st.Dest), "%v", st)
				session.Close()
			}
		}
	})
}

// A rebuild would show as a copy of the graph's size.
func TestSmallStatementsCopyOnlyTheEdits(t *testing.T) {
	moved := 0
	b := newBackend(t, "stand-in", gb.WithTrace(func(e gb.Event) { moved += e.Bytes }))
	g, err := graphio.Load[int](t.Context(), b.Engine, "urand:12", graphio.Options{})
	require.NoError(t, err)
	a, n := g.Matrix, g.Labels.Len()
	u, w := gb.NewVector[int](b.Engine, n), gb.NewVector[int](b.Engine, n)
	require.NoError(t, u.Set(gb.Const(1)))
	a.At(0, 0) // which brings a copy to the host
	moved = 0
	for v := range 3000 { // enough for a fold
		version := a.Version()
		require.NoError(t, errors.Join(a.SetAt(v, n-1, 1000), a.SetAt(n-1, v, 1000)))
		edited, known := a.EditedSince(version)
		require.True(t, known && a.MarkedSymmetric())
		require.ElementsMatch(t, []gb.Position{{Row: v, Col: n - 1}, {Row: n - 1, Col: v}}, edited)
	}
	require.NoError(t, w.Set(gb.MxV(sr.MaxTimes, a, u)))
	assert.Less(t, moved, 4*a.NVals(), "bytes copied")
	highest, _ := w.At(2999)
	assert.Equal(t, 1000, highest)
	require.NoError(t, a.Remove(5, n-1))
	assert.False(t, a.MarkedSymmetric())
	version := a.Version()
	require.NoError(t, a.Assign(gb.Extract(a, gb.Index(n-1), gb.All()), gb.Index(7), gb.All()))
	assert.Equal(t, fmt.Sprint(maps.Collect(a.Row(n-1))), fmt.Sprint(maps.Collect(a.Row(7))))
	_, known := a.EditedSince(version)
	assert.True(t, known, "a row is assigned by edits")
}

func TestAProductSendsNothingAsLongAsTheMatrix(t *testing.T) {
	moved := 0
	b := newBackend(t, "stand-in", gb.WithTrace(func(e gb.Event) { moved += e.Bytes }))
	g, err := graphio.Load[int](t.Context(), b.Engine, "grid:256", graphio.Options{})
	require.NoError(t, err)
	a, n := g.Matrix, g.Labels.Len()
	w := gb.NewVector[int](b.Engine, n)
	require.NoError(t, w.Set(gb.Const(1)))
	moved = 0
	require.NoError(t, errors.Join(a.SetAt(3, 900, 1000), a.Remove(0, 1), w.Set(gb.MxV(sr.MaxTimes, a, w))))
	assert.Less(t, moved, 1000, "bytes copied")
	highest, _ := w.At(3)
	assert.Equal(t, 1000, highest)
}

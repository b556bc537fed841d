package differential

import (
	"flag"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warpblas/warpblas/bench/internal/suitesparse"
	cc "github.com/warpblas/warpblas/internal/testing/crosscheck"
)

// requireVariable names the environment variable that makes a missing library a failure.
const requireVariable = "WARPBLAS_REQUIRE_SUITESPARSE"

var (
	seed     = flag.Uint64("differential.seed", 1, "seed of the cases")
	cases    = flag.Int("differential.cases", 25_000, "number of cases to compare")
	patience = flag.Duration("differential.patience", time.Minute, "longest that SuiteSparse may take over one case")
)

// ourOwn lists the operations that SuiteSparse has no function for.
var ourOwn = strings.Fields("ByRow ByCol EWiseMultBroadcast RowMeans ColMeans RowsOf ColsOf ValuesOf TopK TopKRows ModeRows")

func load(t *testing.T) *suitesparse.Library {
	t.Helper()
	library, err := suitesparse.Load()
	if err != nil && os.Getenv(requireVariable) == "" {
		t.Skipf("%v (set %s to make this a failure)", err, requireVariable)
	}
	require.NoError(t, err)
	require.NoError(t, library.SetThreads(1))
	return library
}

var catalog = sync.OnceValue(func() *cc.Catalog {
	c := &cc.Catalog{}
	cc.AddBuiltinTypes[bool](c)
	return c
})

// sizes are mostly small, since faults of meaning show at any size.
var sizes = slices.Concat(slices.Repeat([]cc.Size{cc.Tiny, cc.Small, cc.Small, cc.Small, cc.Huge}, 12), []cc.Size{cc.Warp, cc.Long})

// draw returns case k of an operation.
func draw(operation string, seed, k uint64) *cc.Statement {
	return catalog().Draw(catalog().RandomChoice(seed<<32|k, []*cc.Operation{cc.OperationNamed(operation)}, sizes))
}

// tally counts cases by their verdict, or by the reason for leaving them out.
type tally map[string]int

// disturbed counts the times that SuiteSparse went wrong on a case only after earlier ones.
const disturbed = "SuiteSparse was disturbed by an earlier case"

// TestAgainstSuiteSparse runs each case here and there. Both results must meet the same
// claims, so they are equal wherever rounding and the any monoid leave no choice.
func TestAgainstSuiteSparse(t *testing.T) {
	load(t)
	operations := slices.DeleteFunc(slices.Clone(cc.Operations), func(op *cc.Operation) bool { return slices.Contains(ourOwn, op.Name) })
	share := (*cases + len(operations) - 1) / len(operations)
	var adding sync.Mutex
	total := tally{}
	t.Cleanup(func() { t.Logf("in all: %v", total) })
	for _, op := range operations {
		t.Run(op.Name, func(t *testing.T) {
			t.Parallel()
			counts := compare(t, batch{Operation: op.Name, Seed: *seed, End: uint64(4*share + 100), Wanted: share, Patience: *patience})
			t.Log(counts)
			assert.Equal(t, share, counts[string(agree)], "too many cases are left out")
			// So many would point to a wrong call, and not to rare faults of the library.
			assert.LessOrEqual(t, counts[string(peerCrashes)]+counts[disturbed], 3+share/1000, "too many crashes")
			adding.Lock()
			defer adding.Unlock()
			for name, n := range counts {
				total[name] += n
			}
		})
	}
}

// compare gives every case of b a verdict, with as many workers as that takes.
func compare(t *testing.T, b batch) tally {
	t.Helper()
	counts := tally{}
	for b.Wanted > 0 && b.First < b.End {
		outcomes, err := b.run(t.Context())
		require.NoError(t, err)
		k, last := b.First+uint64(len(outcomes))-1, &outcomes[len(outcomes)-1]
		if k > b.First && (last.Verdict == peerCrashes || last.Verdict == peerDiffers) {
			alone := b
			alone.First, alone.End = k, k+1
			again, err := alone.run(t.Context())
			require.NoError(t, err)
			if *last = again[0]; last.Verdict == agree || last.Verdict == leftOut {
				counts[disturbed]++
			}
		}
		for _, o := range outcomes {
			switch o.Verdict {
			case leftOut:
				counts[string(leftOut)+", "+o.Detail]++
				continue
			case agree:
				b.Wanted--
			case peerCrashes:
				t.Logf("%s on case %d (%s): %v", o.Verdict, k, o.Detail, draw(b.Operation, b.Seed, k))
			default:
				t.Errorf("%s on case %d: %v\n%s", o.Verdict, k, draw(b.Operation, b.Seed, k), o.Detail)
			}
			counts[string(o.Verdict)]++
		}
		b.First = k + 1
	}
	return counts
}

func TestACrashCostsOneCase(t *testing.T) {
	load(t)
	const n = 20
	b := batch{Operation: "Transpose", Seed: 1, End: n, Wanted: n, Patience: *patience}
	want := compare(t, b)
	want[string(agree)] -= 2
	want[string(peerCrashes)] = 2
	b.Sabotaged = []uint64{0, 7}
	assert.Equal(t, want, compare(t, b))
}

package crosscheck_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	cc "github.com/warpblas/warpblas/internal/testing/crosscheck"
	"github.com/warpblas/warpblas/internal/testing/gputest"
)

var (
	smallSizes  = []cc.Size{cc.Tiny, cc.Small, cc.Huge}
	middleSizes = []cc.Size{cc.Warp, cc.Long, cc.Skewed}
	largeSizes  = []cc.Size{cc.Longer, cc.Large}
	// mainStorages are the ones that kernels tell apart.
	mainStorages = []cc.Storage{cc.Sparse, cc.Bitmap, cc.Full}
)

// table is the levels that the features of a case can take.
type table struct {
	operations []*cc.Operation
	types      []*cc.Type
	sizes      []cc.Size
	storages   []cc.Storage
}

// factor is one feature: its number of levels, and how a case takes one of them.
type factor struct {
	levels int
	set    func(c *cc.Choice, level int)
}

func among[T any](levels []T, field func(*cc.Choice) *T) factor {
	return factor{len(levels), func(c *cc.Choice, level int) { *field(c) = levels[level] }}
}

// covering returns cases in which every two levels of different features meet.
func (tab table) covering(random *rand.Rand) (choices []cc.Choice) {
	both := []bool{false, true}
	factors := []factor{
		among(tab.operations, func(c *cc.Choice) **cc.Operation { return &c.Operation }),
		{len(tab.types), func(c *cc.Choice, level int) {
			if c.Type = tab.types[level]; !slices.Contains(catalog().TypesOf(c.Operation), c.Type) {
				c.Type = pick(random, catalog().TypesOf(c.Operation))
			}
		}},
		among(tab.storages, func(c *cc.Choice) *cc.Storage { return &c.Operands[0] }),
		among(tab.storages, func(c *cc.Choice) *cc.Storage { return &c.Operands[1] }),
		among(tab.storages, func(c *cc.Choice) *cc.Storage { return &c.MaskStorage }),
		among(tab.storages, func(c *cc.Choice) *cc.Storage { return &c.Old }),
		{len(cc.MaskKinds) + 1, func(c *cc.Choice, level int) {
			if c.Masked = level < len(cc.MaskKinds); c.Masked {
				c.Mask = cc.MaskKinds[level]
			}
		}},
		among(tab.sizes, func(c *cc.Choice) *cc.Size { return &c.Size }),
		among([]cc.Nesting{cc.Plain, cc.Plain, cc.Plain, cc.Converted, cc.Expression}, func(c *cc.Choice) *cc.Nesting { return &c.Nesting }),
		among([]bool{false, false, true}, func(c *cc.Choice) *bool { return &c.Alias }),
		among(both, func(c *cc.Choice) *bool { return &c.Vector }),
		among(both, func(c *cc.Choice) *bool { return &c.Replace }),
		among(both, func(c *cc.Choice) *bool { return &c.Accumulate }),
		among(both, func(c *cc.Choice) *bool { return &c.Transposed[0] }),
		among(both, func(c *cc.Choice) *bool { return &c.Transposed[1] }),
	}
	var sizes []int
	for _, f := range factors {
		sizes = append(sizes, f.levels)
	}
	for _, row := range pairwise(sizes, random) {
		choice := cc.Choice{Seed: random.Uint64()}
		for k, level := range row {
			factors[k].set(&choice, level)
		}
		choices = append(choices, choice)
	}
	return choices
}

// coveringEach is covering for each operation by itself, which takes many more cases.
func (tab table) coveringEach(random *rand.Rand) (choices []cc.Choice) {
	for _, op := range slices.Clone(tab.operations) {
		tab.operations = []*cc.Operation{op}
		choices = append(choices, tab.covering(random)...)
	}
	return choices
}

// bare returns each operation at each size and storage, with no mask or accumulator, so
// that its own kernels do all the work. A matrix that cannot be dense is left out.
func (tab table) bare(random *rand.Rand) (choices []cc.Choice) {
	for _, op := range tab.operations {
		accepted := slices.DeleteFunc(slices.Clone(tab.types), func(t *cc.Type) bool { return !slices.Contains(catalog().TypesOf(op), t) })
		for _, size := range tab.sizes {
			for _, storage := range tab.storages {
				if (size == cc.Skewed || size == cc.Large) != (storage == cc.Sparse) && size != cc.Long {
					continue
				}
				choices = append(choices, cc.Choice{
					Operation: op, Type: pick(random, accepted), Size: size, Vector: random.IntN(2) == 0, Old: cc.Sparse,
					Operands: [2]cc.Storage{storage, pick(random, tab.storages)}, Nesting: cc.Plain, Seed: random.Uint64(),
				})
			}
		}
	}
	return choices
}

func operations(names string) (ops []*cc.Operation) {
	for name := range strings.FieldsSeq(names) {
		ops = append(ops, cc.OperationNamed(name))
	}
	return ops
}

func pick[T any](random *rand.Rand, among []T) T { return among[random.IntN(len(among))] }

// mixed returns cases in which only some operands are hypersparse. They are few, since they
// cost the reference the most.
func mixed(random *rand.Rand) (choices []cc.Choice) {
	ops := operations("MxV VxM MxM EWiseAdd EWiseMult Assign Extract ReduceRows")
	count := len(ops) / 2
	if *thorough {
		count = 16 * len(ops)
	}
	for k := range count {
		c := catalog().RandomChoice(random.Uint64(), ops[k%len(ops):][:1], []cc.Size{cc.Mixed})
		c.Type, c.Nesting = cc.TypeOf[int64](), cc.Plain
		choices = append(choices, c)
	}
	return choices
}

// aimed returns cases for the methods that random shapes seldom call for.
func aimed(random *rand.Rand, types ...*cc.Type) (choices []cc.Choice) {
	add := func(name string, t *cc.Type, size cc.Size, first cc.Storage, dims ...int) {
		choices = append(choices, cc.Choice{
			Operation: cc.OperationNamed(name), Type: t, Size: size, Dims: dims, Operands: [2]cc.Storage{first, cc.Sparse},
			Old: cc.Empty, Flavor: cc.Wide, Seed: random.Uint64(),
		})
	}
	add("SortOrder", cc.TypeOf[int64](), cc.Skewed, cc.Sparse)
	for _, t := range types {
		add("MxM", t, cc.Huge, cc.Full, 3, 900_000, 12) // rows with few terms for their width, which are hashed
		add("MxM", t, cc.Longer, cc.Full, 1, 3, 66_000) // a row of A too long for one block
		if !testing.Short() {
			add("MxM", t, cc.Large, cc.Full, 1, 1_250_000, 5) // too wide for shared memory, with too many terms to hash
		}
	}
	return choices
}

// underFew returns cases in which a mask or a broadcast with a handful of entries may bound the work.
func underFew(random *rand.Rand) (choices []cc.Choice) {
	for _, op := range operations("MxV VxM ReduceRows ArgMinRows EWiseMultBroadcast") {
		for range 24 {
			c := catalog().RandomChoice(random.Uint64(), []*cc.Operation{op}, []cc.Size{cc.Uneven})
			c.Type, c.Nesting, c.Alias, c.Dims = cc.TypeOf[int64](), cc.Plain, false, []int{3000, pick(random, []int{9, 3001})}
			c.Masked, c.Mask, c.MaskStorage = true, cc.MaskKinds[random.IntN(2)], cc.Sparse
			choices = append(choices, c)
		}
	}
	return choices
}

// plan returns the cases for a back end.
func plan(b *backend) []cc.Choice {
	random, all := rand.New(rand.NewPCG(*seed, 0)), catalog().Types
	few := []*cc.Type{cc.TypeOf[float32](), cc.TypeOf[int64]()}
	// These have kernels of their own; the other operations are made of the same ones.
	products := operations("MxV VxM MxM ReduceMaskedMxM")
	kernels := slices.Concat(products, operations("Select EWiseAdd Transpose Reduce ReduceRows ReduceCols ArgMinRows ModeRows Scatter Build SortOrder"))
	switch {
	case testing.Short():
		return slices.Concat(
			table{cc.Operations, few[1:], []cc.Size{cc.Skewed}, []cc.Storage{cc.Sparse}}.bare(random),
			table{kernels, few[1:], []cc.Size{cc.Long}, mainStorages}.bare(random),
			table{products, few[1:], []cc.Size{cc.Warp, cc.Skewed, cc.Huge}, mainStorages}.covering(random),
			aimed(random, few[1]))
	case b.standIn != nil:
		return table{cc.Operations, few, smallSizes, cc.Storages}.coveringEach(random)
	case b.compiles():
		choices := slices.Concat(
			table{cc.Operations, all, slices.Concat(smallSizes, middleSizes), cc.Storages}.covering(random),
			table{products, few, middleSizes, mainStorages}.coveringEach(random),
			aimed(random, few[0], few[1], cc.TypeOf[uint8](), cc.TypeOf[complex128](), cc.TypeOf[route](), cc.TypeOf[colour]()))
		if gputest.Simulated() {
			return choices
		}
		return slices.Concat(choices, table{kernels, few, largeSizes, mainStorages}.covering(random), table{cc.Operations, few, largeSizes, mainStorages}.bare(random), mixed(random))
	}
	large := table{kernels, few, largeSizes, []cc.Storage{cc.Sparse, cc.Full}}
	if !*thorough { // each of these costs the reference about a second
		large.operations, large.sizes = operations("MxV VxM MxM Select EWiseAdd Transpose ReduceRows Build SortOrder"), []cc.Size{cc.Large}
	}
	return slices.Concat(
		mixed(random),
		underFew(random),
		aimed(random, few[1]),
		table{cc.Operations, all, smallSizes, cc.Storages}.coveringEach(random),
		table{cc.Operations, few, middleSizes, mainStorages}.covering(random),
		table{products, all, middleSizes, mainStorages}.covering(random),
		table{cc.Operations, few[1:], []cc.Size{cc.Uneven}, []cc.Storage{cc.Sparse, cc.Sparse, cc.Bitmap, cc.Full}}.coveringEach(random),
		large.bare(random),
		table{operations("MxV Select ReduceCols"), few, []cc.Size{cc.Longer}, []cc.Storage{cc.Full}}.bare(random))
}

// TestOperations is the main table. Its subtests are named BACKEND/OPERATION/TYPE-SIZE-N.
func TestOperations(t *testing.T) {
	onEveryBackendAndStandIn(t, func(t *testing.T, b *backend) {
		b.expectNoLeaks(t)
		if everyOperation := strings.Count(flag.Lookup("test.run").Value.String(), "/") < 2; everyOperation {
			t.Cleanup(func() {
				assert.True(t, b.used("push"), "no product pushed")
				assert.True(t, b.used("pull"), "no product pulled")
			})
		}
		b.verifyAll(t, plan(b), func(c cc.Choice) string { return fmt.Sprintf("%v-%s", c.Type, c.Size) })
	})
}

func (b *backend) verifyAll(t *testing.T, choices []cc.Choice, name func(cc.Choice) string) {
	t.Helper()
	for _, op := range cc.Operations {
		if !slices.ContainsFunc(choices, func(c cc.Choice) bool { return c.Operation == op }) {
			continue
		}
		t.Run(op.Name, func(t *testing.T) {
			t.Parallel()
			for k, choice := range choices {
				if choice.Operation != op {
					continue
				}
				t.Run(fmt.Sprintf("%s-%d", name(choice), k), func(t *testing.T) {
					if b.gpu {
						t.Parallel() // so that kernels compile on every core
					}
					b.verify(t, choice)
				})
			}
		})
	}
}

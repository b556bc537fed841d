package crosscheck_test

import (
	"flag"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warpblas/warpblas/cuda"
	gb "github.com/warpblas/warpblas/graphblas"
	be "github.com/warpblas/warpblas/internal/core/backend"
	cc "github.com/warpblas/warpblas/internal/testing/crosscheck"
	"github.com/warpblas/warpblas/internal/testing/gputest"
)

var (
	seed     = flag.Uint64("crosscheck.seed", 1, "seed of the cases; another gives other cases")
	thorough = flag.Bool("crosscheck.thorough", false, "run more large cases, and give the GPU as many as the CPU; takes many minutes")
)

// cpuThreads is fixed, so that the parallel paths run on any machine, and is no power
// of two, so that work splits unevenly.
const cpuThreads = 5

// backend is an engine under test.
type backend struct {
	*gb.Engine
	gpu     bool
	device  *cuda.Device
	standIn *standIn
	// methods holds every method that the trace has named.
	methods sync.Map
}

// compiles reports whether each new combination of types and operators is costly.
func (b *backend) compiles() bool { return b.gpu && !*thorough }

// onEveryBackend runs test as the subtests "cpu" and "gpu". On a device, work that ran
// anywhere else is a failure.
func onEveryBackend(t *testing.T, test func(t *testing.T, b *backend)) {
	t.Helper()
	runOn(t, test, "cpu", "gpu")
}

// onEveryBackendAndStandIn suits tests that are about the engine as well as the kernels.
func onEveryBackendAndStandIn(t *testing.T, test func(t *testing.T, b *backend)) {
	t.Helper()
	runOn(t, test, "cpu", "gpu", "stand-in")
}

func runOn(t *testing.T, test func(t *testing.T, b *backend), names ...string) {
	t.Helper()
	t.Parallel()
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, newBackend(t, name))
		})
	}
}

func newBackend(t *testing.T, name string, more ...gb.Option) *backend {
	t.Helper()
	b := &backend{gpu: name == "gpu"}
	options := []gb.Option{gb.WithThreads(cpuThreads), gb.WithTrace(func(e gb.Event) {
		if e.Op == "exchange" {
			b.methods.Store(e.Where, true)
			return
		}
		assert.Equal(t, name == "cpu", e.Where == "cpu", "%s ran on %s", e.Op, e.Where)
		for method := range strings.SplitSeq(e.Method, ", ") {
			b.methods.Store(method, true)
		}
	})}
	switch name {
	case "gpu":
		b.device = gputest.Open(t)
		options = append(options, gb.WithDevice(b.device), gb.WithoutFallback())
	case "stand-in":
		b.standIn = newStandIn()
		options = append(options, gb.WithDevice(be.NewHandle(b.standIn)), gb.WithoutFallback())
	}
	b.Engine = gb.NewEngine(append(options, more...)...)
	t.Cleanup(func() { require.NoError(t, b.Close()) })
	return b
}

// expectNoLeaks is for tests that free all their objects.
func (b *backend) expectNoLeaks(t *testing.T) {
	t.Cleanup(func() {
		if b.standIn != nil {
			assert.Zero(t, b.standIn.buffers(), "buffers left on the device")
		}
		if b.gpu {
			require.NoError(t, b.device.Trim())
			assert.Zero(t, b.device.Memory().InUse, "bytes left on the device")
		}
	})
}

func (b *backend) used(method string) bool {
	_, ok := b.methods.Load(method)
	return ok
}

// verify runs one statement, and checks its destination and that no operand has changed.
func (b *backend) verify(t *testing.T, choice cc.Choice) {
	t.Helper()
	// A panic must not take the other cases with it.
	var st *cc.Statement
	require.NotPanics(t, func() { st = catalog().Draw(choice) })
	session := cc.NewSession(b.Engine)
	defer session.Close()
	text := st.String()
	require.NotPanics(t, func() {
		require.NoError(t, session.Run(st), text)
		require.NoError(t, session.Check(st.Dest), text)
	}, text)
	st.Walk(func(term *cc.Term) {
		const cheap = 5000
		if o := term.Object; o != nil && o != st.Dest && len(o.Want.Entries) < cheap {
			require.NoError(t, session.Check(o), "an operand has changed in %s", text)
		}
	})
}

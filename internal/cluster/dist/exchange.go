package dist

import (
	"bytes"
	"slices"
	"sync"

	"github.com/warpblas/warpblas/internal/cluster/comm"
	"github.com/warpblas/warpblas/internal/core/elem"
	"github.com/warpblas/warpblas/internal/core/store"
	"github.com/warpblas/warpblas/internal/engine"
)

// span is the elements from lo up to hi.
type span struct{ lo, hi int }

// medium is what an exchange goes through.
type medium uint8

const (
	hostToHost medium = iota
	throughHost
	deviceToDevice
)

func (m medium) String() string { return [...]string{"mpi", "mpi, through the host", "nccl"}[m] }

func release(arrays []*store.Array) {
	for _, a := range arrays {
		a.Release()
	}
}

// exchange sends each process a span of some flat arrays, which are equally long. For each array it returns what has come,
// in the order of the senders: end to end as one array, or if apart as one from each. The caller releases those.
func (x *run) exchange(columns []*store.Array, to func(peer int) span, apart bool) [][]*store.Array {
	counts, uniform, onDevice := x.announce(columns, to)
	parts := counts
	if !apart {
		parts = []int{0}
		for _, n := range counts {
			parts[0] += n
		}
	}
	got := make([][]*store.Array, len(columns))
	var sent, room []*store.Array
	for c, column := range columns {
		for _, n := range parts {
			got[c] = append(got[c], engine.UniformFlat(column.Type, n, uniform[c]))
		}
		if uniform[c] == "" {
			sent, room = append(sent, column), append(room, got[c]...)
		}
	}
	if len(sent) == 0 {
		return got
	}
	staged, way := x.stage(sent, room, onDevice)
	defer release(staged)
	x.medium = max(x.medium, way)
	var sends, receives []slice
	for c, column := range staged[:len(sent)] {
		into, at := staged[len(sent)+c*len(parts):], 0
		for p, n := range counts {
			if s := to(p); s.hi > s.lo {
				sends = append(sends, slice{p, column, s})
			}
			if n > 0 {
				receives = append(receives, slice{p, into[0], span{at, at + n}})
			}
			if at += n; apart {
				into, at = into[1:], 0
			}
		}
	}
	if way == deviceToDevice {
		x.moveOnDevice(sends, receives)
	} else {
		x.moveOnHost(sends, receives)
	}
	for k, a := range room {
		staged[len(sent)+k].ShareInto(a)
	}
	return got
}

// How a process holds a column.
const (
	unspecified byte = iota // it is empty, or its values do not matter
	oneValue
	hostValues
	deviceValues
)

// announce tells each process how much it will get. A column that has one and the same value everywhere need not be sent.
func (x *run) announce(columns []*store.Array, to func(peer int) span) (counts []int, uniform []elem.Value, onDevice bool) {
	var forms []byte
	for _, a := range columns {
		form, value := unspecified, a.Type.Zero()
		switch {
		case a.N == 0:
		case a.Uniform != "":
			form, value = oneValue, a.Uniform
		case a.Values != nil && a.Values.Host != nil:
			form = hostValues
		case a.Values != nil:
			form = deviceValues
		}
		forms = append(append(forms, form), value...)
	}
	uniform, stored := make([]elem.Value, len(columns)), make([]bool, len(columns))
	for _, data := range must(x.Round(func(p int) []byte { return slices.Concat(comm.Bytes([]int{to(p).hi - to(p).lo}), forms) })) {
		rest := bytes.NewBuffer(data)
		counts = append(counts, comm.Values[int](rest.Next(elem.Int64.Size))[0])
		for c, a := range columns {
			form, value := rest.Next(1)[0], elem.Value(rest.Next(a.Type.Size))
			stored[c] = stored[c] || form > oneValue || form == oneValue && uniform[c] != "" && uniform[c] != value
			if onDevice = onDevice || form == deviceValues; form == oneValue {
				uniform[c] = value
			}
		}
	}
	for c, a := range columns {
		if stored[c] {
			uniform[c] = ""
		} else if uniform[c] == "" {
			uniform[c] = a.Type.Zero()
		}
	}
	return counts, uniform, onDevice
}

// stage returns the arrays to send and those to receive into, once every process has them in the same kind of memory.
func (x *run) stage(sent, room []*store.Array, onDevice bool) (staged []*store.Array, way medium) {
	if onDevice {
		if way = throughHost; x.linkDevices() {
			way = deviceToDevice
		}
	}
	for {
		staged, inPlace, err := x.engine.Stage(x.ctx, way == deviceToDevice, sent, room)
		check(err)
		var answers [][]byte
		if answers, err = x.Round(func(int) []byte { return comm.Bytes([]bool{inPlace}) }); err == nil &&
			(way != deviceToDevice || !slices.ContainsFunc(answers, func(answer []byte) bool { return answer[0] == 0 })) {
			return staged, way
		}
		release(staged)
		check(err)
		way = throughHost // some device has no room
	}
}

// slice is a span of an array that goes to or comes from a process.
type slice struct {
	peer  int
	array *store.Array
	span
}

func (s slice) size() int { return (s.hi - s.lo) * s.array.Type.Size }

func (x *run) moveOnHost(sends, receives []slice) {
	var others, own [2][]comm.Message
	for k, list := range [...][]slice{sends, receives} {
		for _, s := range list {
			m := comm.Message{Peer: s.peer, Data: store.Slice[byte](s.array.Values)[s.lo*s.array.Type.Size:][:s.size()]}
			if s.peer == x.Rank {
				own[k] = append(own[k], m)
			} else {
				others[k] = append(others[k], m)
			}
		}
	}
	// MPI copies on one thread, so a large part that stays is copied on another.
	const worthAThread = 1 << 18
	var copying sync.WaitGroup
	defer copying.Wait()
	for k, m := range own[0] {
		if len(m.Data) < worthAThread {
			copy(own[1][k].Data, m.Data)
		} else {
			copying.Go(func() { copy(own[1][k].Data, m.Data) })
		}
	}
	check(x.Move(others[0], others[1]))
}

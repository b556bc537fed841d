package dist

import "slices"

// DeviceLibrary connects the devices of a job.
type DeviceLibrary interface {
	// NewID is called in one process, and Join then in all, with the device's context current.
	NewID() ([]byte, error)
	Join(id []byte, rank, size int) (DeviceLink, error)
}

// DeviceLink moves memory among devices.
type DeviceLink interface {
	// Transfer queues messages on a stream. Those between two processes match in order.
	Transfer(stream uintptr, sends, receives []DeviceMessage) error
	Close() error
}

// DeviceMessage is some bytes to or from a process, which may be this one.
type DeviceMessage struct {
	Peer, Size int
	Address    uint64
}

// devices is the link, which is made when first needed.
type devices struct {
	findLibrary func() (DeviceLibrary, error)
	tried       bool
	link        DeviceLink
}

// linkDevices reports whether every process's device is linked.
func (x *run) linkDevices() bool {
	if x.tried {
		return x.link != nil
	}
	var library DeviceLibrary
	var id []byte
	device := x.engine.Streamer()
	if device != nil {
		library = must(x.findLibrary())
	}
	if library != nil {
		if id = []byte{1}; x.IsRoot() {
			id = must(library.NewID())
		}
	}
	ids := x.toAll(id)
	if !slices.ContainsFunc(ids, func(id []byte) bool { return len(id) == 0 }) {
		var link DeviceLink
		check(device.InStream(func(uintptr) (err error) {
			link, err = library.Join(ids[0], x.Rank, x.Size)
			return err
		}))
		x.agree()
		x.link = link
	}
	x.tried = true
	return x.link != nil
}

func (x *run) moveOnDevice(sends, receives []slice) {
	var messages [2][]DeviceMessage
	for k, list := range [...][]slice{sends, receives} {
		for _, s := range list {
			messages[k] = append(messages[k], DeviceMessage{s.peer, s.size(), s.array.Values.Device + uint64(s.lo*s.array.Type.Size)})
			if k == 1 && s.peer != x.Rank {
				x.Traffic.Bytes, x.Traffic.Messages = x.Traffic.Bytes+s.size(), x.Traffic.Messages+1
			}
		}
	}
	check(x.Break(x.engine.Streamer().InStream(func(stream uintptr) error { return x.link.Transfer(stream, messages[0], messages[1]) })))
}

// Close implements engine.Executor.
func (e *Executor) Close() error {
	if e.link == nil {
		return nil
	}
	return e.engine.Streamer().InStream(func(uintptr) error { return e.link.Close() })
}

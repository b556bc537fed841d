package comm

// Calls of their own, on plain Go values. With a nil Comm they do what one process would.

import (
	"bytes"
	"encoding/gob"
	"io"
	"slices"
)

// Swap sends parts[p] to process p, and returns what each has sent. gob must be able to encode T.
func Swap[T any](c *Comm, name string, parts []T) ([]T, error) {
	if c == nil {
		return parts, nil
	}
	return swap[T](c, name, func() (encoded [][]byte, err error) {
		encoded = make([][]byte, c.Size)
		for p := 0; p < c.Size && err == nil; p++ {
			encoded[p], err = encode(parts[p])
		}
		return encoded, err
	})
}

// Gather returns the x of each process. gob must be able to encode T.
func Gather[T any](c *Comm, name string, x T) ([]T, error) {
	if c == nil {
		return []T{x}, nil
	}
	return swap[T](c, name, func() ([][]byte, error) {
		data, err := encode(x)
		encoded := make([][]byte, c.Size)
		for p := range encoded {
			encoded[p] = data
		}
		return encoded, err
	})
}

// box lets gob encode a nil pointer.
type box[T any] struct{ Value T }

func encode[T any](x T) ([]byte, error) {
	var data bytes.Buffer
	err := gob.NewEncoder(&data).Encode(box[T]{x})
	return data.Bytes(), err
}

func swap[T any](c *Comm, name string, encodeAll func() ([][]byte, error)) ([]T, error) {
	values := make([]T, c.Size)
	return values, c.Call(name, func() error {
		parts, err := encodeAll()
		if err != nil {
			return err
		}
		got, err := c.Round(func(p int) []byte { return parts[p] })
		for p := 0; p < len(got) && err == nil; p++ {
			var b box[T]
			err = gob.NewDecoder(bytes.NewReader(got[p])).Decode(&b)
			values[p] = b.Value
		}
		return err
	})
}

// Sum returns the total of each process's n, and that of the processes before this one.
func Sum(c *Comm, name string, n int) (before, total int, err error) {
	all, err := Gather(c, name, n)
	for p, each := range all {
		if total += each; c != nil && p < c.Rank {
			before = total
		}
	}
	return before, total, err
}

// Any reports whether something holds in any process.
func Any(c *Comm, holds bool) (bool, error) {
	all, err := Gather(c, "Any", holds)
	return slices.Contains(all, true), err
}

// Funnel calls write in each process in turn. What they write goes to the first one's w.
func (c *Comm) Funnel(w io.Writer, write func(io.Writer) error) error {
	if c == nil {
		return write(w)
	}
	for turn := range c.Size {
		f := funnel{c, turn}
		if turn == c.Rank {
			to := io.Writer(f)
			if turn == 0 {
				to = w
			}
			if err := write(to); err != nil {
				return err
			}
		}
		for more := true; more; {
			data, ended, err := f.pass(nil)
			if err == nil && len(data) > 0 {
				_, err = w.Write(data)
			}
			if more = !ended; err != nil {
				return err
			}
		}
	}
	return nil
}

// funnel carries the writes of the process whose turn it is.
type funnel struct {
	*Comm
	turn int
}

func (f funnel) Write(data []byte) (n int, err error) {
	if len(data) > 0 {
		_, _, err = f.pass(data)
	}
	return len(data), err
}

// pass sends data to the first process, and tells the others that more follows. No data ends the turn.
func (f funnel) pass(data []byte) (arrived []byte, ended bool, err error) {
	err = f.Call("Write", func() error {
		got, err := f.Round(func(p int) []byte {
			if p == 0 {
				return data
			}
			return data[:min(len(data), 1)]
		})
		if err == nil {
			if ended = len(got[f.turn]) == 0; f.Rank == 0 {
				arrived = got[f.turn]
			}
		}
		return err
	})
	return arrived, ended, err
}

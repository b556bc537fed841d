package graphio

// Reading on a cluster. A large plain file is read in shares. The first process reads anything else, and the others start with empty shares.

import (
	"cmp"
	"context"
	"errors"
	"os"
	"reflect"
	"slices"

	gb "github.com/warpblas/warpblas/graphblas"
	"github.com/warpblas/warpblas/graphio/internal/column"
	"github.com/warpblas/warpblas/graphio/internal/generate"
	"github.com/warpblas/warpblas/graphio/internal/parse"
	"github.com/warpblas/warpblas/internal/cluster/comm"
	"github.com/warpblas/warpblas/internal/core/elem"
	"github.com/warpblas/warpblas/internal/core/store"
	"github.com/warpblas/warpblas/internal/engine"
	"github.com/warpblas/warpblas/internal/fileio/label"
	"github.com/warpblas/warpblas/internal/fileio/snapshot"
)

// leastShared is the size from which a file is read in shares. One process reads a smaller one in a few milliseconds. Tests shrink it.
var leastShared int64 = 1 << 20

// cluster returns nil for a process by itself.
func (o Options) cluster() *comm.Comm {
	if v := reflect.ValueOf(o.Cluster); o.comm != nil || o.Cluster == nil || v.Kind() == reflect.Pointer && v.IsNil() {
		return o.comm
	}
	return engine.JobOf(o.Cluster).Comm
}

// together runs read in every process, and gives each the error and the warnings of all.
func together(c *comm.Comm, opts Options, read func(Options) (*Contents, error)) (*Contents, error) {
	var own []string
	warn := orSilent(opts.Warn)
	opts.Cluster, opts.comm, opts.Warn = nil, nil, func(message string) { own = append(own, message) }
	opts.Threads = cmp.Or(opts.Threads, c.Threads)
	contents, err := read(opts)
	if errors.Is(err, parse.ErrWhole) {
		return nil, err
	} else if err = c.Agree(err); err != nil {
		return nil, err
	}
	all, err := comm.Gather(c, "Read", own)
	if err != nil {
		return nil, err
	}
	messages := slices.Concat(all...)
	for k, message := range messages {
		if slices.Index(messages, message) == k {
			warn(message)
		}
	}
	contents.comm, contents.opts.Warn = c, warn
	return contents, nil
}

func openOnCluster(ctx context.Context, c *comm.Comm, name string, opts Options) (*Contents, error) {
	var size int64 // stays 0 unless it is a regular file
	info, err := os.Stat(name)
	if err == nil && info.Mode().IsRegular() {
		size = info.Size()
	} else if err != nil && generate.Names(name) {
		size = -1
	}
	sizes, err := comm.Gather(c, "Open", size)
	switch {
	case err != nil:
		return nil, err
	case sizes[0] < 0:
		return together(c, opts, func(opts Options) (*Contents, error) { return openGenerator(c, name, opts) })
	case slices.Min(sizes) == slices.Max(sizes) && size >= leastShared:
		contents, err := together(c, opts, func(opts Options) (*Contents, error) { return openFile(ctx, c, name, opts) })
		if !errors.Is(err, parse.ErrWhole) {
			return contents, err
		}
	}
	return readInRoot(c, opts, func(opts Options) (*Contents, error) { return openFile(ctx, nil, name, opts) })
}

func commOf(eng *gb.Engine) *comm.Comm { return (*engine.Engine)(eng).Comm() }

// outline is what the other processes need of the contents that the first has read.
type outline struct {
	Contents Contents
	Name     string
	// Labels has only the length, unless they count up.
	Labels            *label.Set
	Counting, IsImage bool
	Symmetric, Dense  bool
	Sums, IsMatrix    bool
	Symmetry          parse.Symmetry
	Values            column.Kind
	Wide, Textual     bool
}

func readInRoot(c *comm.Comm, opts Options, read func(Options) (*Contents, error)) (*Contents, error) {
	return together(c, opts, func(opts Options) (contents *Contents, err error) {
		var own outline
		if c.IsRoot() {
			if contents, err = read(opts); err != nil {
				return nil, err
			}
			own = contents.outline()
		}
		all, err := comm.Gather(c, "Read", own)
		if err != nil {
			return nil, err
		}
		if !c.IsRoot() {
			contents = all[0].emptyShare(opts)
		}
		if !all[0].Counting {
			contents.labels, err = label.Deal(c, contents.labels)
		}
		if contents.image != nil {
			contents.image.Labels = nil
		}
		return contents, err
	})
}

func (c *Contents) outline() outline {
	o := outline{Contents: *c, Name: c.name, Labels: &label.Set{}, Counting: c.labels.Names == nil && c.labels.Numbers == nil, IsImage: c.image != nil, Textual: c.textual}
	if o.Counting {
		o.Labels = c.labels
	}
	if d := c.text; d != nil {
		o.Dense, o.Sums, o.IsMatrix, o.Symmetry, o.Values, o.Wide = d.Dense, d.SumsRepeats, d.IsMatrix, d.Symmetry, d.Values.Kind, d.Wide != nil
	} else {
		o.Symmetric = c.image.Symmetric
	}
	return o
}

func (o outline) emptyShare(opts Options) *Contents {
	c := &o.Contents
	c.textual, c.name, c.opts, c.labels = o.Textual, o.Name, opts, cmp.Or(o.Labels, &label.Set{})
	if o.IsImage {
		c.image = &snapshot.Image{Rows: c.Rows, Cols: c.Cols, Vector: c.Vector, Symmetric: o.Symmetric, Array: &store.Array{Format: store.CSR, Type: elem.Bool}}
		if c.Vector {
			c.image.Rows, c.image.Cols = 1, c.Rows
		}
		return c
	}
	c.text = &parse.Data{Name: o.Name, Dense: o.Dense, SumsRepeats: o.Sums, IsMatrix: o.IsMatrix, Symmetry: o.Symmetry, Values: column.Column{Kind: o.Values}}
	if o.Wide {
		c.text.Wide = &label.Set{}
	}
	return c
}

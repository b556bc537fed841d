package graphio

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	gb "github.com/warpblas/warpblas/graphblas"
	"github.com/warpblas/warpblas/graphio/internal/parse"
	"github.com/warpblas/warpblas/internal/cluster/comm"
	"github.com/warpblas/warpblas/internal/host/parallel"
)

// OpenAll is [Open] for one graph that lies in several tables, whose rows count in the order given. A folder stands for the
// files in and below it, by name, but for empty ones and names that start with . or _. A cluster's processes share the files out.
func OpenAll(ctx context.Context, names []string, opts Options) (*Contents, error) {
	if err := opts.Validate(); err != nil {
		return nil, err
	} else if len(names) == 0 {
		return nil, fmt.Errorf("%w: no file is named", gb.ErrArgument)
	}
	c := opts.cluster()
	var files []string
	var err error
	if c.IsRoot() {
		files, err = listFiles(names)
	}
	if err = c.Agree(err); err != nil {
		return nil, err
	}
	lists, err := comm.Gather(c, "Open", files)
	if err != nil {
		return nil, err
	}
	switch files = lists[0]; {
	case len(files) == 1 && c == nil:
		return openFile(ctx, nil, files[0], opts)
	case len(files) == 1:
		return openOnCluster(ctx, c, files[0], opts)
	case c == nil:
		return openParts(ctx, nil, strings.Join(names[:min(len(names), 3)], ", "), files, opts)
	}
	return together(c, opts, func(opts Options) (*Contents, error) { return openParts(ctx, c, names[0], files, opts) })
}

func listFiles(names []string) (files []string, err error) {
	for _, name := range names {
		if info, err := os.Stat(name); err != nil || !info.IsDir() {
			files = append(files, name) // opening it says what is wrong
			continue
		}
		before := len(files)
		err := fs.WalkDir(os.DirFS(name), ".", func(path string, entry fs.DirEntry, err error) error {
			if hidden := err == nil && path != "." && strings.ContainsAny(entry.Name()[:1], "._"); hidden && entry.IsDir() {
				return fs.SkipDir
			} else if err != nil || hidden || entry.IsDir() {
				return err
			}
			path = filepath.Join(name, path)
			info, err := os.Stat(path)
			if err == nil && info.Size() > 0 {
				files = append(files, path)
			}
			return err
		})
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		} else if len(files) == before {
			return nil, fmt.Errorf("%s: this is a directory with no file to read", name)
		}
	}
	return files, nil
}

func openParts(ctx context.Context, shares *comm.Comm, name string, files []string, opts Options) (*Contents, error) {
	opts.Warn = orSilent(opts.Warn)
	c, each := &Contents{name: name, opts: opts, comm: shares}, opts
	each.Vertices, each.isPart = "", true
	lo, hi := shares.Share(len(files))
	var parts []*parse.Data
	for k, file := range files[lo:hi] {
		if opts.Progress != nil {
			each.Progress = nil
			opts.Progress(k, hi-lo)
		}
		part, err := openFile(ctx, nil, file, each)
		if err != nil {
			return nil, err
		} else if part.text == nil || !part.text.IsTable {
			return nil, fmt.Errorf("%s: only tables of edges can be parts of one graph, and this is none", file)
		}
		parts = append(parts, part.text)
	}
	err := c.parse(ctx, func(pool parallel.Pool, opts parse.Options) (*parse.Data, error) {
		return parse.Join(pool, name, files, lo, parts, opts)
	})
	return c.described(err)
}

// Package output writes files whole or not at all, and formats their rows in parallel.
package output

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/dsnet/compress/bzip2"
	"github.com/klauspost/compress/zstd"
	"github.com/klauspost/pgzip"

	"github.com/warpblas/warpblas/internal/cluster/comm"
	"github.com/warpblas/warpblas/internal/fileio/interrupt"
)

// Replace makes name hold what write produces, compressed if the name says so. The
// old file stays until the new one is complete and on disk. A device, a pipe or an open
// descriptor, such as /dev/stdout, is written directly.
func Replace(ctx context.Context, name string, write func(io.Writer) error) error {
	_, compression := Extension(name)
	err := replace(ctx, name, func(file *os.File) error { return encode(ctx, interrupt.Sink(ctx, file), compression, write) })
	var pathErr *fs.PathError
	if comm.Agreed(err) {
		return err
	} else if errors.As(err, &pathErr) {
		err = pathErr.Err // its path may be the temporary file's
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", name, err)
	}
	return nil
}

// ReplaceOnce is Replace for all processes of a cluster, which may be nil. Only the first one's writes count, and only if all succeed.
func ReplaceOnce(ctx context.Context, c *comm.Comm, name string, write func(io.Writer) error) error {
	together := func(w io.Writer) error {
		if err := write(w); err != nil {
			return err
		}
		return c.Agree(nil)
	}
	if c.IsRoot() {
		return c.Agree(Replace(ctx, name, together))
	}
	return c.Agree(together(io.Discard))
}

func replace(ctx context.Context, name string, write func(*os.File) error) error {
	const anyoneMayWrite = 0o666 // less the umask
	mode := fs.FileMode(anyoneMayWrite)
	old, err := os.Stat(name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	target, descriptor, err := followLinks(name)
	switch {
	case err != nil:
		return err
	case descriptor != nil:
		return firstOf(write(descriptor), descriptor.Close())
	case old != nil:
		// Opening it also refuses a read-only file, which a rename would replace.
		file, err := interrupt.OpenFile(ctx, name, os.O_WRONLY)
		if err != nil {
			return err
		}
		if mode = old.Mode().Perm(); !old.Mode().IsRegular() {
			return firstOf(write(file), file.Close())
		}
		if err := file.Close(); err != nil {
			return err
		}
	}
	folder, _ := filepath.Split(target)
	temporary := folder + ".grb-" + rand.Text() + ".tmp"
	file, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	if err = write(file); err == nil && old != nil {
		err = file.Chmod(mode)
	}
	if err == nil {
		err = interrupt.Do(ctx, file.Sync)
	}
	if err = firstOf(err, file.Close()); err == nil {
		err = os.Rename(temporary, target)
	}
	if err != nil {
		_ = os.Remove(temporary) // the first error is the one to report
	}
	return err
}

// followLinks returns the file that name leads to, which need not exist, or else the descriptor.
// os.Stat has ruled out a loop.
func followLinks(name string) (string, *os.File, error) {
	for {
		if descriptor, err := openDescriptor(name); descriptor != nil || err != nil {
			return "", descriptor, err
		}
		target, err := os.Readlink(name)
		if err != nil {
			return name, nil, nil //nolint:nilerr // it is no link
		}
		if folder, _ := filepath.Split(name); !filepath.IsAbs(target) {
			target = folder + target
		}
		name = target
	}
}

func firstOf(first, second error) error {
	if first != nil {
		return first
	}
	return second
}

func encode(ctx context.Context, file io.Writer, compression string, write func(io.Writer) error) (err error) {
	buffered := bufio.NewWriter(file)
	var packer io.WriteCloser
	switch compression {
	case ".gz":
		packer = pgzip.NewWriter(buffered)
	case ".zst":
		packer, err = zstd.NewWriter(buffered)
	case ".bz2":
		packer, err = bzip2.NewWriter(buffered, nil)
	default:
		return firstOf(write(file), ctx.Err())
	}
	if err != nil {
		return err
	}
	if err := firstOf(write(interrupt.Writer(ctx, packer)), packer.Close()); err != nil {
		return err
	}
	return firstOf(buffered.Flush(), ctx.Err())
}

// Package source unwraps a file: it undoes compression, a tar or zip archive and a
// text encoding. Each is detected from the content.
package source

import (
	"archive/tar"
	"bufio"
	"bytes"
	"compress/bzip2"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"strings"
	"sync/atomic"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"

	"github.com/warpblas/warpblas/internal/fileio/interrupt"
	"github.com/warpblas/warpblas/internal/host/hostmem"
)

const (
	// headBytes is how much is looked at to know the content: one tar header.
	headBytes = 512
	// maxLayers stops a file that unpacks to itself. A tar of gzipped files, compressed again, has three.
	maxLayers = 4
	// maxWindow is the zstd tool's own default limit. The decoder allocates as much as a frame asks for.
	maxWindow = 1 << 27
	// blameBytes limits how far Blame reads on in search of a bad checksum, so that errors are still reported quickly.
	blameBytes = 1 << 26
)

// Source is the innermost content of a file.
type Source struct {
	*bufio.Reader
	// Name is the file's, followed by the member's if it is an archive.
	Name string
	// Plain is true if the bytes come straight from the file, without decompression or decoding.
	Plain bool
	// Decoded is true if they have been turned into UTF-8.
	Decoded bool
	// Columnar is "parquet" or "arrow" if the content is that.
	Columnar string
	// File is what was opened.
	File io.Reader
	// Size is the file's length, or 0 if unknown.
	Size int64

	raw     *countingReader
	archive *tar.Reader
	outer   io.Reader // what the archive is read from
	zstd    []*zstd.Decoder
}

type countingReader struct {
	r        io.Reader
	done     atomic.Int64
	progress func(done int64)
}

func (m *countingReader) Read(p []byte) (int, error) {
	n, err := m.r.Read(p)
	m.progress(m.done.Add(int64(n)))
	return n, err
}

// Open unwraps r, whose length is size or 0 if unknown. It tells progress, which
// may be nil, how much of r has been read. The caller closes the result.
func Open(ctx context.Context, r io.Reader, name string, size int64, progress func(done, total int)) (*Source, error) {
	s := &Source{Name: name, Plain: true, Size: size, File: r, raw: &countingReader{r: interrupt.Source(ctx, r), progress: func(int64) {}}}
	if progress != nil {
		s.raw.progress = func(done int64) { progress(int(done), int(s.Size)) }
	}
	if err := s.unwrap(ctx, s.raw); err != nil {
		s.Close()
		return nil, fmt.Errorf("%s: %w", s.Name, Explain(err))
	}
	return s, nil
}

func (s *Source) unwrap(ctx context.Context, r io.Reader) error {
	for range maxLayers + 1 {
		s.Reader = bufio.NewReader(r)
		head, err := s.Peek(headBytes)
		if err != nil && err != io.EOF { //nolint:errorlint // a Reader returns io.EOF itself
			// Peek reports an error only once. Replay it after the bytes read so far, so that the parser can name the line.
			s.Reader = bufio.NewReader(io.MultiReader(bytes.NewReader(bytes.Clone(head)), failingReader{err}))
			return nil
		}
		if r, err = s.openLayer(head); r == nil || err != nil {
			return err
		}
		r, s.Plain = interrupt.Reader(ctx, r), false // a few bytes may unpack to gigabytes
	}
	return fmt.Errorf("packed more than %d layers deep", maxLayers)
}

type failingReader struct{ err error }

func (f failingReader) Read([]byte) (int, error) { return 0, f.err }

// openLayer returns a reader of what is inside, or nil if head starts no wrapping.
func (s *Source) openLayer(head []byte) (io.Reader, error) {
	const tarMagicAt = 257
	starts := func(magic string) bool { return bytes.HasPrefix(head, []byte(magic)) }
	switch {
	case starts("\x1f\x8b"):
		return gzip.NewReader(s.Reader)
	case starts("\x28\xb5\x2f\xfd"), len(head) > 3 && head[0]>>4 == 5 && string(head[1:4]) == "\x2a\x4d\x18":
		decoder, err := zstd.NewReader(s.Reader, zstd.WithDecoderMaxWindow(maxWindow), zstd.WithDecoderConcurrency(1))
		if err == nil {
			s.zstd = append(s.zstd, decoder)
		}
		return decoder, err
	case starts("BZh") && len(head) > 4 && head[3]-'1' < 9 && (head[4] == '1' || head[4] == 0x17):
		return bzip2.NewReader(s.Reader), nil
	case len(head) == headBytes && s.archive == nil && bytes.HasPrefix(head[tarMagicAt:], []byte("ustar")) && bytes.IndexByte(head, 0) >= 0:
		return s.openArchive()
	case starts("PK\x03\x04"):
		return s.openZip()
	case starts("\xfd7zXZ"):
		return xz.NewReader(s.Reader)
	}
	return nil, s.checkBinary(head)
}

func (s *Source) openArchive() (io.Reader, error) {
	s.outer, s.archive = s.Reader, tar.NewReader(s.Reader)
	member, err := s.nextGraph()
	if err != nil {
		return nil, err
	}
	if member == "" {
		return nil, errors.New("the archive holds no NAME.mtx or out.NAME; unpack it and name the file to read")
	}
	s.Name += ":" + member
	return s.archive, nil
}

// nextGraph moves to the next member that is a main file, and returns "" at the end.
func (s *Source) nextGraph() (string, error) {
	for {
		header, err := s.archive.Next()
		if errors.Is(err, io.EOF) {
			return "", nil
		} else if err != nil {
			return "", err
		}
		if isMainFile(header.Name) && header.Typeflag == tar.TypeReg {
			return header.Name, nil
		}
	}
}

// isMainFile knows that SuiteSparse puts extras such as NAME/NAME_b.mtx beside NAME/NAME.mtx.
func isMainFile(name string) bool {
	folder, file := path.Base(path.Dir(name)), path.Base(name)
	return (strings.HasSuffix(file, ".mtx") && !strings.HasPrefix(file, folder+"_") || strings.HasPrefix(file, "out.")) && !strings.HasPrefix(file, ".")
}

// Whole returns all the content, for a format that is read from its end. It is held in memory unless it is a plain file.
func (s *Source) Whole() (*io.SectionReader, error) {
	if file, ok := s.File.(*os.File); ok && s.Plain && s.Size > 0 {
		return io.NewSectionReader(file, 0, s.Size), nil
	}
	limit := int64(hostmem.Limit() / 4)
	data, err := io.ReadAll(io.LimitReader(s.Reader, limit))
	if int64(len(data)) == limit {
		err = errors.New("it passes a quarter of the memory here, which is the limit for this format in a stream; read it from a plain file")
	}
	return io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))), err
}

// Offset returns how many bytes of a Plain source have been consumed.
func (s *Source) Offset() int { return int(s.raw.done.Load()) - s.Buffered() }

// Restart makes a Plain source yield a part of its file.
func (s *Source) Restart(ctx context.Context, part *io.SectionReader) {
	s.raw, s.Size = &countingReader{r: interrupt.Reader(ctx, part), progress: s.raw.progress}, part.Size()
	s.Reset(s.raw)
}

// Fraction returns the share of the file read so far, or 0 if its size is unknown.
func (s *Source) Fraction() float64 {
	if s.Size == 0 {
		return 0
	}
	return min(float64(s.raw.done.Load())/float64(s.Size), 1)
}

// Finish reads the rest of an archive, since its checksum comes last.
func (s *Source) Finish() error {
	if s.archive == nil {
		return nil
	}
	other, err := s.nextGraph()
	if other != "" {
		err = fmt.Errorf("the archive also holds %s; unpack it and name the file to read", other)
	} else if err == nil {
		_, err = io.Copy(io.Discard, s.outer)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", s.Name, Explain(err))
	}
	return nil
}

// Blame adds to a parser's error any damage that reading further reveals. Damaged compressed data
// first shows as a parse error, because its checksum comes only at the end.
func (s *Source) Blame(parsing error) error {
	if s.Plain {
		return parsing
	}
	_, err := io.CopyN(io.Discard, s.Reader, blameBytes)
	if err == nil || err == io.EOF || errors.Is(parsing, err) { //nolint:errorlint // CopyN returns io.EOF itself
		return parsing
	}
	return fmt.Errorf("%w; the likely cause is that the file is damaged: %w", parsing, Explain(err))
}

// Close releases the decoders.
func (s *Source) Close() {
	for _, decoder := range s.zstd {
		decoder.Close()
	}
}

// Explain words a reader's error for the user.
func Explain(err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return fmt.Errorf("the file is truncated (%w)", err)
	} else if errors.Is(err, zstd.ErrWindowSizeExceeded) || errors.Is(err, zstd.ErrDecoderSizeExceeded) {
		return fmt.Errorf("%w: the limit is %d MiB; pipe the file through zstd -dc --long=31", err, maxWindow>>20)
	}
	return err
}

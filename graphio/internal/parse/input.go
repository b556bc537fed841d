package parse

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/warpblas/warpblas/graphio/internal/source"
	"github.com/warpblas/warpblas/internal/host/parallel"
)

const (
	// MaxLine is the longest line, and MaxAdjacencyLine the longest in METIS, which
	// puts all of a vertex's neighbours on one.
	MaxLine          = 1 << 20
	MaxAdjacencyLine = 1 << 28
	// sampleBytes is how much of a file is studied to learn its layout.
	sampleBytes = 1 << 16
)

// chunkBytes keeps a chunk and its tuples in a core's second-level cache. Tests shrink it.
var chunkBytes = 1 << 18

// input hands out a file's lines, first one by one and then in chunks.
type input struct {
	pool   parallel.Pool
	source *source.Source
	opts   Options

	pending   []byte // read but not handed out
	line      int    // the number of pending's first line
	limit     int    // on a line's length
	err       error  // what ended reading; io.EOF if all went well
	bytesRead int
	crOnly    bool // lines end in a bare carriage return
	openEnded bool // the last line had no line end
}

func newInput(pool parallel.Pool, s *source.Source, opts Options) *input {
	return &input{pool: pool, source: s, opts: opts, line: 1, limit: MaxLine}
}

// start reads a sample, and skips the lines that Options.Skip asks for.
func (in *input) start() error {
	in.pending = in.fill(nil, sampleBytes)
	text := bytes.TrimSuffix(in.pending, []byte("\n"))
	if bytes.IndexByte(text, '\n') < 0 && bytes.IndexByte(bytes.TrimRight(text, "\r"), '\r') >= 0 {
		in.crOnly = true
		replaceCR(in.pending)
	}
	if in.failed() {
		return in.readFault(in.line, in.pending)
	}
	for range in.opts.Skip {
		if _, ok, err := in.nextLine(); !ok {
			return err
		}
	}
	return nil
}

func (in *input) ended() bool { return in.err == io.EOF } //nolint:errorlint // a Reader returns io.EOF itself

func (in *input) failed() bool { return in.err != nil && !in.ended() }

// fill reads until buffer holds size bytes or reading ends. It ends the last line if the file does not.
func (in *input) fill(buffer []byte, size int) []byte {
	if in.err != nil {
		return buffer
	}
	buffer = slices.Grow(buffer, max(size-len(buffer), 0))
	for len(buffer) < size && in.err == nil {
		var n int
		n, in.err = in.source.Read(buffer[len(buffer):size])
		if in.crOnly {
			replaceCR(buffer[len(buffer):][:n])
		}
		buffer, in.bytesRead = buffer[:len(buffer)+n], in.bytesRead+n
	}
	if in.ended() {
		const dosEndOfFile = "\x1a"
		buffer = bytes.TrimSuffix(buffer, []byte(dosEndOfFile))
		if len(buffer) > 0 && buffer[len(buffer)-1] != '\n' {
			buffer, in.openEnded = append(buffer, '\n'), true
		}
	}
	return buffer
}

func replaceCR(text []byte) {
	for i, c := range text {
		if c == '\r' {
			text[i] = '\n'
		}
	}
}

var errLongLine = errors.New("too long")

// fillUntil reads into buffer until cut returns a positive length, which it returns too. That is 0 if reading ends first.
func (in *input) fillUntil(buffer []byte, cut func([]byte) int) ([]byte, int) {
	for {
		if n := cut(buffer); n > 0 || in.err != nil {
			return buffer, n
		}
		if len(buffer) > in.limit {
			in.err = errLongLine
			return buffer, 0
		}
		buffer = in.fill(buffer, min(2*len(buffer)+chunkBytes, in.limit+1))
	}
}

// nextLine returns the next line without its end. It stays valid until the next call.
func (in *input) nextLine() (line []byte, ok bool, err error) {
	var n int
	if in.pending, n = in.fillUntil(in.pending, firstLine); n > 0 {
		line, in.pending = in.pending[:n-1], in.pending[n:]
		in.line++
		return line, true, nil
	}
	if in.failed() {
		return nil, false, in.readFault(in.line, nil)
	}
	return nil, false, nil
}

// skipBytes consumes the first n bytes of the sample.
func (in *input) skipBytes(n int) {
	in.line += bytes.Count(in.pending[:n], []byte("\n"))
	in.pending = in.pending[n:]
}

// nextWords returns the words of the next line that has any and is no comment.
func (in *input) nextWords(isComment func(words [][]byte) bool, missing string) ([][]byte, error) {
	for {
		line, ok, err := in.nextLine()
		if err != nil {
			return nil, err
		} else if !ok {
			return nil, in.faultf(max(in.line-1, 1), "the file ends before %s", missing)
		}
		if words := splitBlanks(nil, line); len(words) > 0 && !isComment(words) {
			return words, nil
		}
	}
}

// nextChunk returns whole records in buffer's memory; cut finds the end of the last.
// If reading has failed, it returns what came before the failure and true.
func (in *input) nextChunk(buffer []byte, cut func([]byte) int) (chunk []byte, failed bool) {
	buffer, n := in.fillUntil(in.fill(append(buffer[:0], in.pending...), chunkBytes), cut)
	if n == 0 {
		n, failed = len(buffer), in.failed()
	}
	in.pending = append(in.pending[:0], buffer[n:]...)
	return buffer[:n], failed
}

func firstLine(text []byte) int  { return bytes.IndexByte(text, '\n') + 1 }
func wholeLines(text []byte) int { return bytes.LastIndexByte(text, '\n') + 1 }

// readFault returns the error that ended reading, with its line. unread is the text before the failure, and starts at line.
func (in *input) readFault(line int, unread []byte) error {
	if errors.Is(in.err, errLongLine) {
		return in.faultf(line, "the line is longer than the limit of %d MiB, or opens a quote that is never closed", in.limit>>20)
	}
	return &Fault{File: in.source.Name, Line: line + bytes.Count(unread, []byte("\n")), Err: source.Explain(in.err)}
}

func (in *input) faultf(line int, format string, args ...any) error {
	return &Fault{File: in.source.Name, Line: line, Err: fmt.Errorf(format, args...)}
}

func (in *input) warnf(line int, format string, args ...any) {
	in.opts.Warn(in.faultf(line, format, args...).Error())
}

func isBlank(c byte) bool { return c == ' ' || c == '\t' || c == '\r' }

func splitBlanks(words [][]byte, line []byte) [][]byte {
	for i := 0; i < len(line); i++ {
		start := i
		for i < len(line) && !isBlank(line[i]) {
			i++
		}
		if i > start {
			words = append(words, line[start:i])
		}
	}
	return words
}

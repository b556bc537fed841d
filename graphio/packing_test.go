package graphio

import (
	"archive/tar"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	gb "github.com/warpblas/warpblas/graphblas"
	"github.com/warpblas/warpblas/internal/fileio/output"
)

func packed(t testing.TB, extension, text string) string {
	path := filepath.Join(t.TempDir(), "file"+extension)
	require.NoError(t, output.Replace(t.Context(), path, func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	}))
	return contentsOf(t, path)
}

func archive(t testing.TB, namesAndTexts ...string) string {
	var data bytes.Buffer
	w := tar.NewWriter(&data)
	for i := 0; i < len(namesAndTexts); i += 2 {
		require.NoError(t, w.WriteHeader(&tar.Header{Name: namesAndTexts[i], Size: int64(len(namesAndTexts[i+1]))}))
		_, err := io.WriteString(w, namesAndTexts[i+1])
		require.NoError(t, err)
	}
	require.NoError(t, w.Close())
	return data.String()
}

func TestCompressionIsKnownByContent(t *testing.T) {
	for _, extension := range []string{".gz", ".zst", ".bz2"} {
		data := packed(t, extension, "1 2\n2 3\n")
		checkReadings(t, []reading{
			{name: extension, file: "g.txt", text: data, want: "1>2 2>3"},
			{name: "joined" + extension, file: "g.txt", text: data + packed(t, extension, "3 4\n"), want: "1>2 2>3 3>4"},
			{name: "unpacked" + extension, file: "g.txt" + extension, text: "1 2\n", want: "1>2"},
		})
	}
	checkReadings(t, []reading{
		{name: "zip", file: "g.zip", text: "PK\x03\x04", fault: "unpack"},
		{name: "a zstd window of 2 GiB", file: "g", text: "\x28\xb5\x2f\xfd\x00\xa8\x21\x00\x001 2\n", fault: "limit is 128 MiB"},
	})
}

func TestNoCutOrFlipOfACompressedFileGivesAnotherGraph(t *testing.T) {
	var text strings.Builder
	for i := range 200 {
		fmt.Fprintln(&text, i, i*i%199)
	}
	whole, _, err := read[bool](t, "g", text.String(), Options{})
	require.NoError(t, err)
	for _, extension := range []string{".gz", ".zst", ".bz2"} {
		data := packed(t, extension, text.String())
		for at := 0; at < len(data); at += 1 + min(at, len(data)-at)/16 {
			_, _, err := read[bool](t, "g", data[:at], Options{})
			require.ErrorContains(t, err, "g: ", "%s cut at %d", extension, at)
			flipped := []byte(data)
			flipped[at] ^= 4
			if g, _, err := read[bool](t, "g", string(flipped), Options{}); err == nil {
				require.Equal(t, edges(whole), edges(g), "%s flipped at %d", extension, at)
			}
		}
	}
}

func TestArchives(t *testing.T) {
	matrix, side := market("coordinate pattern general")+"2 2 1\n1 2\n", market("array real general")+"2 1\n1\n2\n"
	collection := packed(t, ".gz", archive(t, "net/net_b.mtx", side, "net/._net.mtx", "", "net/net.mtx", matrix, "net/net_coord.mtx", side))
	checkReadings(t, []reading{
		{name: "SuiteSparse", file: "net.tar.gz", text: collection, want: "1>2"},
		{name: "KONECT", file: "g.tar.bz2", text: packed(t, ".bz2", archive(t, "g/README.g", "text", "g/out.g", "% sym unweighted\n1 2\n")), want: "1>2 2>1"},
		{name: "no graph", file: "g.tar", text: archive(t, "a.txt", "1 2\n"), fault: "unpack"},
	})
	for fault, text := range map[string]string{"truncated": collection[:len(collection)-3], "also holds b.mtx": archive(t, "a.mtx", matrix, "b.mtx", matrix)} {
		_, _, err := read[bool](t, "g.tar", text, Options{})
		assert.ErrorContains(t, err, fault)
	}
}

func TestAFailedReadNamesItsLine(t *testing.T) {
	broken := errors.New("the disk is gone")
	for _, lines := range []int{3, 100_000} {
		r := io.MultiReader(strings.NewReader(strings.Repeat("10 20\n", lines)+"3"), iotest.ErrReader(broken))
		_, err := Read(t.Context(), r, "g", Options{})
		require.ErrorIs(t, err, broken)
		assert.ErrorContains(t, err, fmt.Sprintf("g: line %d:", lines+1))
	}
}

type endless struct{}

func (endless) Read(p []byte) (int, error) {
	return copy(p[:len(p)/4*4], strings.Repeat("1 2\n", len(p)/4)), nil
}

func TestCancellationEndsARead(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := Read(ctx, endless{}, "g", Options{Progress: func(done, _ int) {
		if done > 1<<20 {
			cancel()
		}
	}})
	assert.ErrorIs(t, err, context.Canceled)
}

func TestGeneratedGraphs(t *testing.T) {
	eng := newEngine(t)
	for _, name := range []string{"kron:9", "urand:9:5", "grid:20"} {
		g, err := Load[float32](t.Context(), eng, name, Options{})
		require.NoError(t, err)
		pattern, err := Load[bool](t.Context(), eng, name, Options{Threads: 3})
		require.NoError(t, err)
		assert.Equal(t, []any{false, true, false, g.Matrix.NVals()}, []any{g.Directed, g.Weighted, pattern.Weighted, pattern.Matrix.NVals()})
		for position, weight := range g.Matrix.All() {
			mirror, _ := g.Matrix.At(position.Col, position.Row)
			require.True(t, position.Row != position.Col && weight == mirror && 1 <= weight && weight <= 255, "%s at %v", name, position)
		}
	}
	grid, err := Load[int](t.Context(), eng, "grid:2", Options{Unweighted: true})
	require.NoError(t, err)
	assert.Equal(t, "0>1 0>2 1>0 1>3 2>0 2>3 3>1 3>2", edges(grid))
	_, err = Load[int8](t.Context(), eng, "kron:4", Options{})
	require.ErrorContains(t, err, "255")
	_, err = Open(t.Context(), "kron:40", Options{})
	assert.ErrorContains(t, err, "limit")
}

func TestBadOptionsAndReuse(t *testing.T) {
	for _, opts := range []Options{
		{Format: "xml"}, {Duplicates: "median"}, {Header: "maybe"}, {Encoding: "morse"}, {Decimal: ';'}, {Delimiter: '"'},
		{Skip: -1}, {Columns: []string{"1"}}, {Columns: []string{"0", "1"}}, {Columns: []string{"a", "b"}, Header: HeaderNo},
	} {
		_, err := Open(t.Context(), "grid:2", opts)
		require.ErrorIs(t, err, gb.ErrArgument, "%+v", opts)
	}
	contents, err := Open(t.Context(), "grid:2", Options{})
	require.NoError(t, err)
	for _, want := range []error{nil, gb.ErrArgument} {
		_, err = BuildMatrix[float64](t.Context(), newEngine(t), contents)
		assert.ErrorIs(t, err, want)
	}
}

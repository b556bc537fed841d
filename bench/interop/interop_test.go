// Package interop_test has grb read the files of pyarrow, pandas, NetworkX and igraph, and has those read grb's.
package interop_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestFilesGoBothWays(t *testing.T) {
	python, program := os.Getenv("WARPBLAS_PYTHON"), os.Getenv("WARPBLAS_GRB")
	if python == "" || program == "" {
		t.Skip("it needs WARPBLAS_PYTHON, a Python with pyarrow, pandas, NetworkX and igraph, and WARPBLAS_GRB, a built grb")
	}
	folder := t.TempDir()
	peer := func(job string) string {
		var messages strings.Builder
		cmd := exec.CommandContext(t.Context(), python, "../peers/formats.py", job, folder)
		cmd.Stderr = &messages
		out, err := cmd.Output()
		require.NoError(t, err, messages.String())
		return string(out)
	}
	grb := func(args ...string) string {
		cmd := exec.CommandContext(t.Context(), program, append(args, "-q", "--device", "cpu")...)
		cmd.Dir = folder
		var messages strings.Builder
		cmd.Stderr = &messages
		out, err := cmd.Output()
		if err != nil {
			return messages.String()
		}
		return string(out)
	}
	peer("write")
	same, err := filepath.Glob(filepath.Join(folder, "same", "*"))
	require.NoError(t, err)
	require.Len(t, same, 13)
	const early, late = "007\tZoë <&>\t1.5\n7\t007\t3\n", "7\t東京\t-5\n\"=a,\"\"b\"\"\"\t東京\t4\n"
	for _, file := range same {
		assert.Equal(t, "source\ttarget\tweight\n"+early+late+"Zoë <&>\t7\t2\n", grb("convert", file, "-", "--to", "tsv"), file)
		assert.Equal(t, "source\ttarget\tweight\n"+late, grb("convert", file, "-", "--to", "tsv", "--where", "when >= 2024-01-04"), file)
	}
	for _, format := range []string{".parquet", ".arrow"} {
		assert.Equal(t, "source,target,weight\n2,1000000000000000000000000000000,2\n18446744073709551615,-3,0.1\n", grb("convert", "numbers"+format, "-", "--to", "csv"))
		assert.Contains(t, grb("stats", "null"+format), "row 3: the target is null")
	}
	for _, format := range []string{"parquet", "arrow", "jsonl", "graphml"} {
		assert.Empty(t, grb("convert", "same/plain.parquet", "graph."+format))
	}
	for _, name := range []string{"result.parquet", "result.graphml"} {
		assert.Empty(t, grb("communities", "same/coded.parquet", "--where", "weight > 0", "-o", name))
	}
	assert.JSONEq(t, `{"parquet": true, "arrow": true, "jsonl": true, "networkx": true, "igraph": true,
		"result": {"vertex": ["007", "7", "=a,\"b\"", "Zoë <&>", "東京"], "community": ["007", "007", "=a,\"b\"", "007", "=a,\"b\""]},
		"attribute": {"007": "007", "7": "007", "Zoë <&>": "007", "=a,\"b\"": "=a,\"b\"", "東京": "=a,\"b\""}}`, peer("read"))
}

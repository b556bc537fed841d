package main

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	gb "github.com/warpblas/warpblas/graphblas"
	"github.com/warpblas/warpblas/graphio"
	"github.com/warpblas/warpblas/live"
)

func TestService(t *testing.T) {
	start, err := graphio.FromEdges(t.Context(), gb.NewEngine(), []string{"a", "b"}, []string{"b", "c"}, []float64{1, 1}, graphio.Options{})
	require.NoError(t, err)
	g, err := live.New(start)
	require.NoError(t, err)
	server := httptest.NewServer(newService(g))
	defer server.Close()
	for _, step := range [][3]string{
		{"/route?from=a&to=c", "", `200 ["a","b","c"]`},
		{"/rank?of=a", "", "200 0.1844"},
		{"/edges", `[{"From": "a", "To": "d", "Weight": 3}, {"From": "a", "To": "x", "Remove": true}]`, `400 live: edit 1: bad argument: there is no vertex "x"`},
		{"/neighbours?of=d", "", `400 bad argument: of="d" is no vertex`},
		{"/edges", `[{"From": "a", "To": "d", "Weight": 3}, {"From": "d", "To": "c", "Weight": 1}, {"From": "a", "To": "b", "Remove": true}]`, "200 1"},
		{"/neighbours?of=a", "", `200 {"d":3}`},
		{"/route?from=a&to=c", "", `200 ["a","d","c"]`},
		{"/route?from=a&to=b", "", `200 []`},
		{"/rank?of=d", "", "200 0.2543"},
	} {
		request, err := http.NewRequestWithContext(t.Context(), map[bool]string{true: "GET", false: "POST"}[step[1] == ""], server.URL+step[0], strings.NewReader(step[1]))
		require.NoError(t, err)
		response, err := server.Client().Do(request)
		require.NoError(t, err)
		body, err := io.ReadAll(response.Body)
		require.NoError(t, errors.Join(err, response.Body.Close()))
		assert.Contains(t, fmt.Sprintf("%d %s", response.StatusCode, body), step[2], step[0])
	}
}

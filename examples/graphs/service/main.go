// Service keeps a graph that takes updates over HTTP, and answers queries meanwhile. It listens on loopback only.
//
//	go run ./examples/graphs/service [GRAPH]
//	curl -d '[{"From": "ann", "To": "0", "Weight": 2}, {"From": "0", "To": "1", "Remove": true}]' localhost:8080/edges
//	curl 'localhost:8080/neighbours?of=ann' 'localhost:8080/route?from=ann&to=5' 'localhost:8080/rank?of=ann'
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/warpblas/warpblas/algo"
	"github.com/warpblas/warpblas/examples/graphs/internal/demo"
	gb "github.com/warpblas/warpblas/graphblas"
	"github.com/warpblas/warpblas/graphio"
	"github.com/warpblas/warpblas/live"
)

const address, largestBatch = "127.0.0.1:8080", 16 << 20

func main() {
	demo.Main("grid:100", func(_ context.Context, start *graphio.Graph[float64], out io.Writer) error {
		g, err := live.New(start)
		if err != nil {
			return err
		}
		defer g.Close()
		fmt.Fprintln(out, "listening on", address)
		return (&http.Server{Addr: address, Handler: newService(g), ReadHeaderTimeout: time.Minute}).ListenAndServe()
	})
}

type service struct {
	graph *live.Graph[float64]
	// ranks is the latest ranking, from which the next one starts.
	ranks atomic.Pointer[ranks]
}

type ranks struct {
	version int
	scores  *gb.Vector[float64]
}

func newService(g *live.Graph[float64]) http.Handler {
	s, mux := &service{graph: g}, http.NewServeMux()
	mux.Handle("POST /edges", answer(s.update))
	mux.Handle("GET /neighbours", query(g, neighbours, "of"))
	mux.Handle("GET /route", query(g, route, "from", "to"))
	mux.Handle("GET /rank", query(g, s.rank, "of"))
	return http.NewCrossOriginProtection().Handler(http.MaxBytesHandler(mux, largestBatch))
}

func answer[T any](compute func(*http.Request) (T, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if result, err := compute(r); errors.Is(err, gb.ErrArgument) {
			http.Error(w, err.Error(), http.StatusBadRequest)
		} else if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
		} else if w.Header().Set("Content-Type", "application/json"); json.NewEncoder(w).Encode(result) != nil {
			log.Println("the answer to", r.URL, "was lost")
		}
	}
}

func (s *service) update(r *http.Request) (version int, err error) {
	var edits []live.Edit[float64]
	decoder := json.NewDecoder(r.Body)
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&edits); err != nil {
		return 0, fmt.Errorf("%w: %w", gb.ErrArgument, err)
	}
	for k, e := range edits {
		if e.Weight < 0 {
			return 0, fmt.Errorf("%w: edit %d has a negative length", gb.ErrArgument, k)
		}
	}
	return s.graph.Update(edits...)
}

// query answers from one version, for the vertices that some parameters name.
func query[T any](g *live.Graph[float64], compute func(context.Context, *live.Version[float64], []int) (T, error), parameters ...string) http.HandlerFunc {
	return answer(func(r *http.Request) (none T, _ error) {
		now, err := g.Acquire()
		if err != nil {
			return none, err
		}
		defer now.Release()
		var vertices []int
		for _, parameter := range parameters {
			v, found := now.Labels.Index(r.FormValue(parameter))
			if vertices = append(vertices, v); !found {
				return none, fmt.Errorf("%w: %s=%q is no vertex", gb.ErrArgument, parameter, r.FormValue(parameter))
			}
		}
		return compute(r.Context(), now, vertices)
	})
}

func neighbours(_ context.Context, now *live.Version[float64], of []int) (map[string]float64, error) {
	weights := map[string]float64{}
	for v, weight := range now.Graph.Matrix().Row(of[0]) {
		weights[now.Labels.Name(v)] = weight
	}
	return weights, now.Graph.Matrix().Err()
}

// route is empty if there is none.
func route(ctx context.Context, now *live.Version[float64], ends []int) ([]string, error) {
	paths, err := algo.ShortestPathsFrom[float64](ctx, now.Graph, ends[:1], algo.SearchOptions{Parents: true, Targets: ends[1:]})
	if err != nil {
		return nil, err
	}
	defer paths.Distances.Free()
	defer paths.Parents.Free()
	names := []string{}
	if _, reached := paths.Distances.At(ends[1]); !reached {
		return names, paths.Distances.Err()
	}
	vertices, err := algo.Path(paths.Parents, ends[1])
	for _, v := range vertices {
		names = append(names, now.Labels.Name(v))
	}
	return names, err
}

func (s *service) rank(ctx context.Context, now *live.Version[float64], of []int) (float64, error) {
	known := s.ranks.Load()
	if known == nil || known.version < now.Number {
		var opts algo.PageRankOptions[float64]
		if known != nil {
			opts.Start = known.scores
		}
		ranking, err := algo.PageRank(ctx, now.Graph, opts)
		if err != nil {
			return 0, err
		}
		latest := &ranks{now.Number, ranking.Scores}
		s.ranks.CompareAndSwap(known, latest) // the old scores are left to the collector, since others may be reading them
		known = latest
	}
	score, _ := known.scores.At(of[0])
	return score, known.scores.Err()
}

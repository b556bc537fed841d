package parse

import (
	"slices"
	"strings"

	"github.com/warpblas/warpblas/internal/fileio/label"
)

// checkWholeTable refuses what only the whole file shows to be truncated or ambiguous.
func (t *table) checkWholeTable(in *input, edges *tuples, data *Data, labels *label.Set) error {
	comment, mixedMarks := edges.seen[sawRowLikeComment], t.checkOneDecimalMark(in, edges)
	hasMarker := func(name string) bool { return strings.IndexByte(t.markers, name[0]) >= 0 }
	ambiguous, err := in.anywhere(comment > 0 && (len(data.RowOf) > 0 && comment > edges.lines.line(0) || slices.ContainsFunc(data.Labels.Names, hasMarker)))
	switch {
	case err != nil:
		return err
	case edges.records < t.claimed && edges.seen[sawMissing] == 0 && !in.opts.IsPart:
		return in.faultf(in.line-1, "the file is truncated: it ends after %d of the %d edges that line %d declares (remove that line if the file was cut on purpose)",
			edges.records, t.claimed, t.claimLine)
	case mixedMarks != nil:
		return mixedMarks
	case comment > 0 && (edges.records == 0 || labels.Named() && ambiguous):
		return in.faultf(comment, "this line may be a comment or an edge from a vertex whose name starts like one; choose --comments '#%%' or --comments none")
	}
	for _, check := range t.deferred {
		if err := check(edges.records, labels); err != nil {
			return err
		}
	}
	return t.checkMissingIDs(in, data, labels.Named())
}

func (t *table) checkOneDecimalMark(in *input, rows *tuples) error {
	if point, comma := rows.seen[sawPoint], rows.seen[sawComma]; t.decimal == 0 && point > 0 && comma > 0 {
		return in.faultf(max(point, comma), "line %d has a decimal point and line %d a decimal comma; choose --decimal . or --decimal ,", point, comma)
	}
	return nil
}

func warnOfEncoding(in *input, rows *tuples) {
	if line := rows.seen[sawWindows1252]; line > 0 {
		in.warnf(line, "the text is not UTF-8 and is read as Windows-1252; name another with --encoding")
	}
}

func (t *table) warnOfWholeTable(in *input, edges *tuples, own, labels *label.Set) error {
	warnOfEncoding(in, edges)
	if line := edges.seen[sawHeaderAgain]; line > 0 {
		in.warnf(line, "the header comes again, as in files that were joined, and is skipped")
	}
	stray := labels.Stray()
	if doubt, err := own.Doubt(in.pool.Context); err != nil {
		return err
	} else if doubt != "" {
		in.warnf(0, "%s", doubt)
	} else if stray != "" && in.opts.Missing != "keep" && in.opts.Vertices == nil {
		in.warnf(0, "the label %q stands among integers, and is read as a name", stray)
	}
	if t.undirectedLine > 0 && !in.opts.Undirected {
		in.warnf(t.undirectedLine, "this line says undirected, but an edge list is read as directed without --undirected")
	}
	if edges.records == 0 {
		in.warnOfNoEdges()
	}
	return nil
}

package parse

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/warpblas/warpblas/internal/fileio/label"
)

// startsJSONLines reports whether the first line is an object that holds two plain values or more.
func startsJSONLines(head []byte) bool {
	line, _, _ := bytes.Cut(bytes.TrimSpace(head), []byte("\n"))
	var object map[string]json.RawMessage
	if json.Unmarshal(line, &object) != nil {
		return false
	}
	plain := 0
	for _, value := range object {
		if value[0] != '[' && value[0] != '{' {
			plain++
		}
	}
	return plain > 1 && object["nodes"] == nil
}

// keysOf adds those of an object's keys that are new, in their order.
func keysOf(keys []string, line []byte) []string {
	decoder := json.NewDecoder(bytes.NewReader(line))
	if token, _ := decoder.Token(); token != json.Delim('{') {
		return keys // reading the row says what is wrong
	}
	for len(keys) < headerColumns {
		token, _ := decoder.Token()
		key, isKey := token.(string)
		if !isKey || decoder.Decode(new(json.RawMessage)) != nil {
			break
		} else if !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}
	return keys
}

// readJSONLines reads an object a line. The columns are the keys in the sample, and any that the options name.
func readJSONLines(in *input) (*Data, error) {
	var keys []string
	in.pending, _ = in.fillUntil(in.pending, firstLine)
	for line := range bytes.Lines(in.pending) {
		keys = keysOf(keys, line)
	}
	if len(keys) == 0 && len(bytes.TrimSpace(in.pending)) == 0 {
		keys = []string{"source", "target"}
	} else if len(keys) == 0 {
		return nil, in.faultf(in.line, `each line must be an object, such as {"source": 1, "target": 2}`)
	}
	r := newRecords(in)
	if err := r.SetColumns(keys); err != nil {
		return nil, err
	}
	edges, err := in.readRest(body{ids: &r.ids, kind: r.kind(), dropValues: in.opts.DropValues, record: func(b *batch, line []byte) (err error) {
		var object map[string]json.RawMessage
		if len(bytes.TrimSpace(line)) == 0 {
			return nil
		} else if !utf8.Valid(line) {
			return errors.New("the line is not UTF-8; name the encoding with --encoding")
		} else if err := json.Unmarshal(line, &object); err != nil {
			return fmt.Errorf("the line is not a JSON object: %w", err)
		}
		cells := make([]Cell, len(r.Wanted))
		for k, at := range r.Wanted {
			if cells[k], err = jsonCell(object[keys[at]]); err != nil {
				return fmt.Errorf("%q: %w", keys[at], err)
			}
		}
		return r.add(b, cells)
	}})
	if err != nil {
		return nil, err
	}
	in.openEnded = false // a line that is cut short is no object
	return r.finish(in, edges)
}

func jsonCell(value json.RawMessage) (Cell, error) {
	switch {
	case len(value) == 0 || value[0] == 'n':
		return Cell{}, nil
	case value[0] == '"':
		var text string
		err := json.Unmarshal(value, &text)
		return Cell{Kind: String, Text: []byte(text)}, err
	case value[0] == '[' || value[0] == '{':
		return Cell{}, errors.New("a list or an object is no id, weight or value to compare")
	case value[0] == 't' || value[0] == 'f':
		return BoolCell(value[0] == 't'), nil
	}
	cell, err := numberCell(value)
	if cell.Kind == Float && label.IsInteger([]byte(value)) { // beyond int64, and as an id it must keep its digits
		return Cell{Kind: String, Text: value}, nil
	}
	return cell, err
}

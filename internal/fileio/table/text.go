package table

import "github.com/warpblas/warpblas/internal/fileio/label"

type textFormat interface {
	head(columns []Column) string
	row(text []byte, columns []Column, row int, last bool) []byte
	foot() string
}

var textFormats = map[string]func(*label.CSV) textFormat{
	"tsv":   func(*label.CSV) textFormat { return delimited{'\t', label.Escaped} },
	"csv":   func(csv *label.CSV) textFormat { return delimited{',', csv.Field} },
	"json":  func(*label.CSV) textFormat { return objects{"[\n", ",", "]\n"} },
	"jsonl": func(*label.CSV) textFormat { return objects{} },
}

type delimited struct {
	delimiter byte
	style     label.Style
}

func (d delimited) head(columns []Column) string {
	var text []byte
	for _, c := range columns {
		if c.Name == "source" { // which as a label would be quoted
			text = append(text, c.Name...)
		} else {
			text = d.style(text, c.Name)
		}
		text = append(text, d.delimiter)
	}
	return string(text[:len(text)-1]) + "\n"
}

func (d delimited) row(text []byte, columns []Column, row int, _ bool) []byte {
	for i := range columns {
		c, start := &columns[i], len(text)
		if k := c.At(row); k >= 0 {
			if text = c.Cell(text, k); c.IsLabel && !label.IsInteger(text[start:]) {
				text = d.style(text[:start], string(text[start:]))
			}
		}
		text = append(text, d.delimiter)
	}
	text[len(text)-1] = '\n'
	return text
}

func (delimited) foot() string { return "" }

// objects writes one for each row. Labels are strings, and so are inf and nan, for which JSON has no number.
type objects struct{ open, between, close string }

func (o objects) head([]Column) string { return o.open }

func (o objects) row(text []byte, columns []Column, row int, last bool) []byte {
	for i := range columns {
		c := &columns[i]
		text = append(label.JSON(append(text, "{,"[min(i, 1)], '"'), c.Name), `":`...)
		start, k := len(text), c.At(row)
		if k < 0 {
			text = append(text, "null"...)
		} else if text = c.Cell(text, k); c.IsLabel || text[len(text)-1]-'0' > 9 {
			cell := string(text[start:])
			text = append(label.JSON(append(text[:start], '"'), cell), '"')
		}
	}
	if text = append(text, '}'); !last {
		text = append(text, o.between...)
	}
	return append(text, '\n')
}

func (o objects) foot() string { return o.close }

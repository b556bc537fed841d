package source

import (
	"bytes"
	"fmt"
	"slices"
)

// binaryFormats holds the first bytes of formats that people keep tables and matrices in, and that cannot be read.
var binaryFormats = []struct{ magic, name string }{
	{"FEA1", "a Feather file of version 1"},
	{"SQLite format 3\x00", "an SQLite database"},
	{"Obj\x01", "an Avro file"},
	{"\x93NUMPY", "a NumPy array"},
	{"\x89HDF\r\n", "an HDF5 file"},
	{"MATLAB 5.0 MAT-file", "a MATLAB file"},
	{"MATLAB 7.3 MAT-file", "a MATLAB file"},
	{"\x80\x04\x95", "a Python pickle"},
	{"\x80\x05\x95", "a Python pickle"},
	{"X\n\x00\x00\x00", "an R data file"},
	{"RDX3\nX\n", "an R data file"},
	{"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "an Excel workbook or another Office file"},
}

var columnarFormats = map[string]string{"PAR1": "parquet", "ARROW1": "arrow", "\xff\xff\xff\xff": "arrow"}

// checkBinary notes a columnar format, and refuses the other binary ones.
func (s *Source) checkBinary(head []byte) error {
	// A vertex may be called PAR1, as a gene is, but no table holds control characters.
	if !slices.ContainsFunc(head, func(c byte) bool { return c < ' ' && c != '\t' && c != '\n' && c != '\r' }) {
		return nil
	}
	for magic, format := range columnarFormats {
		if bytes.HasPrefix(head, []byte(magic)) {
			s.Columnar = format
		}
	}
	for _, format := range binaryFormats {
		if bytes.HasPrefix(head, []byte(format.magic)) {
			return fmt.Errorf("this is %s, which cannot be read; export its edges as CSV", format.name)
		}
	}
	return nil
}

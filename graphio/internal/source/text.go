package source

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
	"golang.org/x/text/transform"
)

// The marks of UTF-32 come first because one of them starts like UTF-16's.
var byteOrderMarks = []struct {
	mark     string
	encoding encoding.Encoding
}{
	{"\xff\xfe\x00\x00", utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM)},
	{"\x00\x00\xfe\xff", utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)},
	{"\xff\xfe", utf16Little},
	{"\xfe\xff", utf16Big},
	{"\xef\xbb\xbf", unicode.UTF8},
}

var (
	utf16Little = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	utf16Big    = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
)

// Encoding returns the encoding of that name, or nil for "".
func Encoding(name string) (encoding.Encoding, error) {
	if name == "" {
		return nil, nil
	}
	known, err := htmlindex.Get(name)
	if err != nil {
		return nil, fmt.Errorf("unknown encoding %q; examples are utf-8, utf-16le, windows-1251 and shift_jis", name)
	}
	return known, nil
}

// DecodeText makes s yield UTF-8 without a byte-order mark. A mark overrules
// declared, which may be nil. Text that has neither and is not UTF-16 is left as it is.
func (s *Source) DecodeText(declared encoding.Encoding) error {
	head, _ := s.Peek(min(headBytes, s.Buffered()))
	if s.Columnar != "" {
		return nil
	}
	if declared == nil {
		declared = unmarkedUTF16(head)
	}
	for _, bom := range byteOrderMarks {
		if bytes.HasPrefix(head, []byte(bom.mark)) {
			declared = bom.encoding
			if _, err := s.Discard(len(bom.mark)); err != nil {
				return err
			}
			break
		}
	}
	if declared != nil && declared != unicode.UTF8 {
		s.Reader, s.Plain, s.Decoded = bufio.NewReader(transform.NewReader(s.Reader, strictDecoder{declared.NewDecoder()})), false, true
	}
	return nil
}

// unmarkedUTF16 detects UTF-16 without a byte-order mark: each ASCII character has a zero byte, always on the same side.
func unmarkedUTF16(head []byte) encoding.Encoding {
	var zeros [2]int
	for i, c := range head {
		if c == 0 {
			zeros[i%2]++
		}
	}
	// At least one character in four has a zero half, and the zeros are nearly all on one side.
	onSide := func(side int) bool { return zeros[side] > len(head)/8 && zeros[side] > 4*zeros[1-side] }
	switch {
	case onSide(1):
		return utf16Little
	case onSide(0):
		return utf16Big
	}
	return nil
}

// strictDecoder fails where its decoder would put U+FFFD, which could merge two labels.
type strictDecoder struct{ transform.Transformer }

func (s strictDecoder) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	written, read, err = s.Transformer.Transform(dst, src, atEOF)
	if at := bytes.IndexRune(dst[:written], utf8.RuneError); at >= 0 {
		if atEOF {
			return at, read, io.ErrUnexpectedEOF
		}
		return at, read, errors.New("the text is not valid in its encoding; see --encoding")
	}
	return written, read, err
}

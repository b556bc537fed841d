package label

import (
	"context"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/warpblas/warpblas/internal/host/parallel"
)

// wholeNumber matches what spreadsheets, R and NumPy make of an integer: 10.0, 1e+05, 1.0E+01, 1,000.
var wholeNumber = regexp.MustCompile(`^[-+]?(\d+(\.0*)?|\d(\.\d+)?[eE]\+\d+|\d\.\d+E\d+|\d{1,3}([, ]\d{3})+)$`)

// IsWhole reports whether name is an integer, in any of the ways in which programs write one.
func IsWhole(name string) bool {
	return IsInteger(name) || name != "" && name[0] <= '9' && wholeNumber.MatchString(name) && normalise(name) != name
}

// normalise returns one spelling for labels that a person would take for the same: an
// integer in another notation, or text that differs in how Unicode encodes it.
func normalise(name string) string {
	name = norm.NFKC.String(name)
	if name == "" || name[0] > '9' || name[0] != '0' && IsInteger(name) || !wholeNumber.MatchString(name) {
		return name
	}
	const exactBelow = 1 << 53
	x, err := strconv.ParseFloat(strings.NewReplacer(",", "", " ", "").Replace(name), 64)
	if err != nil || x != math.Trunc(x) || math.Abs(x) >= exactBelow {
		return name
	}
	return strconv.FormatInt(int64(x), 10)
}

// maxTypedLabels is about the longest list that people type. Up to it, labels that differ only in case are
// likely a typo. Longer lists come from programs, whose ids may differ in case on purpose.
const maxTypedLabels = 10_000

// Doubt returns a warning if two labels look alike, or if one is an integer in another
// notation. Otherwise it returns "". It fails only if ctx ends.
func (s *Set) Doubt(ctx context.Context) (string, error) {
	var a, b, respelled string
	byNormalForm := map[string]string{}
	err := parallel.InOrder(ctx, len(s.Names), func(lo, hi int) {
		for v := lo; v < hi && b == ""; v++ {
			name := s.Names[v]
			normal := normalise(name)
			if respelled == "" && normal != name && IsInteger(normal) && !IsInteger(name) && name[0] != '+' {
				respelled = name
			}
			if len(normal) > 2 { // short labels such as a and A may well differ on purpose
				if normal = strings.TrimSuffix(normal, "."); len(s.Names) <= maxTypedLabels {
					normal = strings.ToLower(normal)
				}
			}
			if normal == name {
				continue
			}
			if _, found := s.Index(normal); found {
				a, b = normal, name
			} else if other, found := byNormalForm[normal]; found {
				a, b = other, name
			}
			byNormalForm[normal] = name
		}
	})
	switch {
	case b != "":
		return fmt.Sprintf("the labels %+q and %+q look alike, but they differ and so are two vertices", a, b), err
	case respelled != "":
		return fmt.Sprintf("the label %q is read as a name, not as the integer %s; if it is an id, write the ids as integers", respelled, normalise(respelled)), err
	}
	return "", err
}

// maxStrays is the most names among integer labels that suggest a mistake, such
// as a footer. More suggest a second kind of vertex.
const maxStrays = 3

// Stray returns a name that stands out among integers, or "".
func (s *Set) Stray() string {
	for names := 1; s.Named() && names <= maxStrays && s.Len > 3*names; names++ {
		if name := s.Name(s.Len - names); IsInteger(name) {
			break
		} else if IsInteger(s.Name(s.Len - names - 1)) {
			return name
		}
	}
	return ""
}

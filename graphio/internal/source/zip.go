package source

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"
)

// aside matches the members of a download that are not its data.
var aside = regexp.MustCompile(`(?i)/$|(^|/)(__MACOSX/|\.|_)|(^|/)(readme|licen[sc]e|citation|citing|copying)[^/]*$|\.(md|html?|pdf|bib)$`)

// openZip returns the one member that is a graph.
func (s *Source) openZip() (io.Reader, error) {
	whole, err := s.Whole()
	if err != nil {
		return nil, err
	}
	archive, err := zip.NewReader(whole, whole.Size())
	if err != nil {
		return nil, fmt.Errorf("the zip archive is truncated or damaged, and cannot be unpacked: %w", err)
	} else if slices.ContainsFunc(archive.File, func(f *zip.File) bool { return f.Name == "[Content_Types].xml" || f.Name == "mimetype" }) {
		return nil, errors.New("a workbook cannot be read; save the sheet as CSV")
	}
	members := slices.DeleteFunc(archive.File, func(f *zip.File) bool { return aside.MatchString(f.Name) })
	for _, wanted := range []func(string) bool{
		func(string) bool { return true }, isMainFile, func(name string) bool { return strings.Contains(strings.ToLower(path.Base(name)), "edges") },
	} {
		if found := slices.DeleteFunc(slices.Clone(members), func(f *zip.File) bool { return !wanted(f.Name) }); len(found) == 1 {
			const encrypted = 1
			if s.Name += ":" + found[0].Name; found[0].Flags&encrypted != 0 {
				return nil, errors.New("it is encrypted; unpack it first")
			}
			return found[0].Open()
		}
	}
	var names []string
	for _, f := range members[:min(len(members), 5)] {
		names = append(names, f.Name)
	}
	return nil, fmt.Errorf("the zip archive holds %d files %q, and no single one is the graph; unpack it and name the file or the folder", len(members), names)
}

package tour_test

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var goBlock = regexp.MustCompile("(?s)```go\n(.*?)```")

func read(t *testing.T, name string) string {
	text, err := os.ReadFile(name)
	require.NoError(t, err)
	return string(text)
}

func words(text string) string { return strings.Join(strings.Fields(text), " ") }

func TestTheDocsShowCompiledCode(t *testing.T) {
	compiled := words(read(t, "example_test.go") + read(t, "../independent/main.go"))
	for _, page := range []string{"../../../README.md", "../../../docs/tutorial.md"} {
		blocks := goBlock.FindAllStringSubmatch(read(t, page), -1)
		assert.NotEmpty(t, blocks, page)
		for _, block := range blocks {
			assert.True(t, strings.Contains(compiled, words(block[1])), "%s has code that no example has:\n%s", page, block[1])
		}
	}
}

var (
	link        = regexp.MustCompile(`\]\(([^)#:]*)(?:#([^)]*))?\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)`)
	codeSpan    = regexp.MustCompile("`[^`\n]+`")
	punctuation = regexp.MustCompile(`[^\w -]`)
	// archived matches what scripts/dist packs.
	archived = regexp.MustCompile(`^(README.md|CONTRIBUTING.md|bench/README.md|api/exported.txt|(docs|examples)/.*)$`)
)

func TestLinksWorkInTheArchiveToo(t *testing.T) {
	t.Chdir("../../..")
	pages, err := filepath.Glob("docs/*.md")
	require.NoError(t, err)
	for _, page := range append(pages, "README.md", "CONTRIBUTING.md", "bench/README.md") {
		for _, found := range link.FindAllStringSubmatch(goBlock.ReplaceAllString(codeSpan.ReplaceAllString(read(t, page), "code"), ""), -1) {
			target := filepath.Join(filepath.Dir(page), cmp.Or(found[1], filepath.Base(page)))
			_, err := os.Stat(target)
			if assert.NoError(t, err, page) && assert.Regexp(t, archived, filepath.ToSlash(target), page) && found[2] != "" {
				assert.Contains(t, anchorsOf(read(t, target)), found[2], "%s links to %s", page, target)
			}
		}
	}
}

func anchorsOf(text string) (anchors []string) {
	for _, found := range heading.FindAllStringSubmatch(text, -1) {
		anchors = append(anchors, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(found[1]), ""), " ", "-"))
	}
	return anchors
}

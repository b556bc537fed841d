package typed

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// TestOperatorsAreInlined reads the compiler's output. A kernel that shared its
// code with another operator, or called its operator, would be several times slower.
func TestOperatorsAreInlined(t *testing.T) {
	if _, err := exec.LookPath("go"); err != nil {
		t.Skip("needs the go command to compile the package")
	}
	listing, err := exec.CommandContext(t.Context(), "go", "build", "-gcflags=-S", ".").CombinedOutput()
	require.NoError(t, err, "%s", listing)

	function := regexp.MustCompile(`^\S+/typed\.(\w+)\[go\.shape\..* STEXT`)
	helper := regexp.MustCompile(`CALL\s+\S+/(typed\.(add|addTo|leftAt|rightAt|multiply|settled|holds)|raw\.At)\[`)
	instances, current := map[string]int{}, ""
	for line := range strings.Lines(string(listing)) {
		if !strings.HasPrefix(line, "\t") {
			current = ""
		}
		if name := function.FindStringSubmatch(line); name != nil {
			current = name[1]
			instances[current]++
		} else if current != "" && helper.MatchString(line) {
			require.Fail(t, "a kernel calls its operator", "%s: %s", current, line)
		}
	}
	types := 0
	for _, k := range table {
		if k != nil {
			types++
		}
	}
	const monoids = 3
	for _, kernel := range []string{"pull", "pullPresent", "pullTile", "accumulate", "sumLight", "sumHeavy", "addRows"} {
		assert.Equal(t, types*monoids*int(Other), instances[kernel], kernel)
	}
}

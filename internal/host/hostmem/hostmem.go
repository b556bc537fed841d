// Package hostmem tells how much memory the process may use.
package hostmem

import (
	"context"
	"io/fs"
	"os"
	"path"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/pbnjay/memory"
)

// addressSpace stands in for the memory of a system that does not tell it.
const addressSpace = 1 << 47

// Limit returns the bytes of memory that the host has, or that a container or service may use of them.
var Limit = sync.OnceValue(func() int {
	total := int(memory.TotalMemory())
	if total <= 0 {
		total = addressSpace
	}
	return min(total, controlGroupLimit(os.DirFS("/")))
})

// controlGroupLimit returns the lowest limit on the process's control groups and those above them. In a
// container only the last folder, the mount itself, may exist.
func controlGroupLimit(root fs.FS) int {
	limit := addressSpace
	groups, _ := fs.ReadFile(root, "proc/self/cgroup") // without it there is no limit to find
	for line := range strings.Lines(string(groups)) {
		fields := strings.SplitN(strings.TrimSpace(line), ":", 3)
		var mount, file string
		switch {
		case len(fields) < 3:
			continue
		case fields[1] == "":
			mount, file = "sys/fs/cgroup", "memory.max"
		case slices.Contains(strings.Split(fields[1], ","), "memory"):
			mount, file = "sys/fs/cgroup/memory", "memory.limit_in_bytes"
		default:
			continue
		}
		for group := path.Join("/", fields[2]); ; group = path.Dir(group) {
			// A missing file, or the word "max" in it, means no limit.
			text, _ := fs.ReadFile(root, path.Join(mount, group, file))
			if allowed, err := strconv.Atoi(strings.TrimSpace(string(text))); err == nil && allowed > 0 {
				limit = min(limit, allowed)
			}
			if group == "/" {
				break
			}
		}
	}
	return limit
}

// Reclaim frees the previous step's garbage during a large load, to keep the peak low. Left alone, the collector
// would wait for the heap to double. At this size a collection costs little beside the load.
func Reclaim(ctx context.Context, tuples int) {
	const large = 1 << 22
	if tuples >= large && ctx.Err() == nil {
		debug.FreeOSMemory()
	}
}

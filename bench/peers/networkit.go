package peers

import (
	"bytes"
	_ "embed"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strconv"
)

//go:embed networkit_peer.py
var networKitScript string

// Partition is a peer's communities, and the time that it took.
type Partition struct {
	Milliseconds float64
	Communities  []int
}

// NetworKitLeiden runs NetworKit's Leiden in a Python that has it. ends has the two ends of each edge.
func NetworKitLeiden(python string, vertices int, ends []int32, threads, runs int) (found Partition, err error) {
	input, err := binary.Append(nil, binary.NativeEndian, ends)
	if err != nil {
		return found, err
	}
	process := exec.Command(python, "-c", networKitScript, strconv.Itoa(vertices), strconv.Itoa(threads), strconv.Itoa(runs))
	process.Stdin, process.Stderr = bytes.NewReader(input), os.Stderr
	reply, err := process.Output()
	if err != nil {
		return found, fmt.Errorf("running NetworKit: %w", err)
	}
	return found, json.Unmarshal(reply, &found)
}

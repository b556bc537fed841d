package launch

// The rules of mode.cu.
const (
	// ThreadVotes fit a thread's registers, and it compares every pair of them.
	ThreadVotes = 8
	// The table of warpVotes leaves room for 32 warps on a multiprocessor, and that of blockVotes fits any card's block.
	warpVotes, blockVotes = 256, 2048
	slotsPerLabel         = 2
	// VoteSlotBytes is a label and a sum.
	VoteSlotBytes = 12
	// The tables in global memory serve rows that together have 1/scratchShare of the entries, or one row.
	scratchShare = 4
)

var modeTemplate = newTemplate("mode.cu", func(d *definitions, _ noKey) {
	d.constant("threads", BlockThreads)
	d.constant("mostThreads", mostProductThreads)
	d.constant("threadRow", ThreadVotes)
	d.constant("warpRow", warpVotes)
	d.constant("blockRow", blockVotes)
	d.constant("slotsPerLabel", slotsPerLabel)
})

// Mode returns the kernels "electInShortRows" and "electInListedRows".
func Mode() *Program { return modeTemplate.program(noKey{}) }

// ModeList is the launch for one of the lists of rows. It has no blocks if no row is that long.
type ModeList struct {
	MostBlocks, Threads, TableSize int
	InScratch                      bool
}

// PlanModes plans for rows with so many entries in all, of which none has more than longest.
func PlanModes(rows, entries, longest, labels int) (lists [3]ModeList) {
	bounds, threads := [...]int{ThreadVotes, warpVotes, blockVotes, longest}, [...]int{WarpLanes, BlockThreads, mostProductThreads}
	for k := range lists {
		if longest <= bounds[k] {
			break
		}
		distinct := min(bounds[k+1], longest, labels)
		lists[k] = ModeList{min(rows, entries/bounds[k]), threads[k], slotsPerLabel * distinct, distinct > blockVotes}
		if lists[k].InScratch {
			lists[k].MostBlocks = max(min(lists[k].MostBlocks, entries/distinct/scratchShare), 1)
		} else { // the driver is asked about each size of shared memory, so there are few
			lists[k].TableSize = powerOfTwoFrom(lists[k].TableSize)
		}
	}
	return lists
}

func init() { samples = append(samples, Mode) }

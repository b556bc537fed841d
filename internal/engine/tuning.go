package engine

// The engine's thresholds. None changes a result beyond rounding and the choices of Any.
const (
	// smallWork is the number of entries under which the CPU is done before a
	// device has received its operands.
	smallWork = 1 << 16

	// mostUsesCounted is how often an object counts towards a statement's work. It keeps the sum from overflowing.
	mostUsesCounted = 4

	// largestFormula is the most nodes in one kernel. Planning keeps formulas far smaller, except
	// those of constants and broadcasts alone, which it cannot store.
	largestFormula = 1 << 12

	// leastCollected is the device memory under which forgotten objects wait for the
	// next ordinary collection. It is small beside any card, and takes a loop longer to
	// fill than a collection of a modest heap takes.
	leastCollected = 256 << 20
	// refusalFactor: an operation that found no room on the device stays on the host for
	// this many times as long as trying to make room took, so those tries waste a tenth at most.
	refusalFactor = 9

	// denseRatio: once one slot in this many is used, a bitmap's direct look-up
	// beats searching and merging lists.
	denseRatio = 16
	// sparseRatio: a bitmap returns to a list below one slot in this many. The gap
	// to denseRatio keeps an object from changing back and forth.
	sparseRatio = 64
	// hostStep and deviceStep are the fixed cost of sorting or merging lists, in
	// entries. On a device it is several launches and read-backs.
	hostStep, deviceStep = 64, 1 << 20
	// stepsToCopy is the fixed cost of copying a few rows and numbering the result, in such steps.
	stepsToCopy = 4
	// Updates alone turn a vector of up to bitmapLength slots into a bitmap. A longer
	// one must also use one slot in bitmapRatio, or a few entries would take gigabytes.
	bitmapLength, bitmapRatio = 1 << 26, 1 << 10

	// hypersparseLength is the axis above which a matrix with few entries numbers only
	// the rows or columns it uses. Below it, offsets for every row take at most 8 MB.
	hypersparseLength = 1 << 20
	// Without a device, so does a matrix with an entry for fewer than one in emptyRatio of its rows beyond
	// the first shortAxis. Keeping ids for an entry costs about as much as passing so many empty rows.
	shortAxis, emptyRatio = 1 << 10, 64

	// pushRatio: pushing pays for an atomic or a scattered write per entry, about
	// this many times what pulling pays to read one.
	pushRatio = 4
	// earlyExitRatio takes pushRatio's place when a mask skips rows and the monoid
	// ends the others early, as in a breadth-first search.
	earlyExitRatio = 20
	// evenRow: if no row is longer, the frontier's size times the longest row bounds a push's
	// work closely enough to save measuring it.
	evenRow = 32

	// An overlay is folded into its base at one edit for foldRatio entries, and fewEdits more. So an edit's share of that work is constant.
	foldRatio, fewEdits = 32, 64
	// Beyond one edit for patchRatio entries, the edited rows hold so much of a skewed matrix that a product is better off with a fold.
	patchRatio = 512
	// entriesPerStatement can be folded in the time of a small statement.
	entriesPerStatement = 1 << 12
	// A log that nobody reads is settled at longestLog edits, or one for logRatio entries. Up to reusedLog, clearing it beats making another.
	longestLog, logRatio, reusedLog = 1 << 20, 8, 8
)

// fewIndices is how many rows of an edited matrix are worth looking up one by one.
func fewIndices(length int) int { return length/256 + 8 }

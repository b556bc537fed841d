package generate

// A Kronecker edge picks one quadrant of the matrix for each bit of its ends.
// An alias table (Walker's method) picks for several bits with one look-up.

// quadrants holds Graph500's chances for top left, top right, bottom left and bottom right.
var quadrants = [4]float64{0.57, 0.19, 0.19, 0.05}

const (
	// Five levels keep the table, at 12 KiB, in the first-level cache, and leave
	// 22 of a look-up's 32 random bits for the choice between a cell and its alias.
	tableLevels = 5
	cellBits    = 2 * tableLevels
	cells       = 1 << cellBits
	coinBits    = 32 - cellBits
)

type aliasCell struct {
	keep uint32 // the cell itself wins if the coin is under this
	// ends holds the row bits, then the column bits, of the cell and of its alias.
	ends [2][2]uint16
}

type kronecker struct {
	table [cells]aliasCell
	shuffle
}

func newKronecker(s Spec) *kronecker {
	k := &kronecker{shuffle: newShuffle(s)}
	var share [cells]float64 // a cell's chance, over the mean chance
	var underfull, overfull []int
	for c := range share {
		row, col := c>>tableLevels, c&(1<<tableLevels-1)
		share[c] = cells
		for level := range tableLevels {
			share[c] = float64(share[c] * quadrants[2*(row>>level&1)+col>>level&1])
		}
		own := [2]uint16{uint16(row), uint16(col)}
		k.table[c] = aliasCell{1 << coinBits, [2][2]uint16{own, own}}
		if share[c] < 1 {
			underfull = append(underfull, c)
		} else {
			overfull = append(overfull, c)
		}
	}
	for len(underfull) > 0 && len(overfull) > 0 {
		taker, giver := underfull[0], overfull[0]
		underfull = underfull[1:]
		k.table[taker].keep = uint32(share[taker] * (1 << coinBits))
		k.table[taker].ends[1] = k.table[giver].ends[0]
		if share[giver] -= 1 - share[taker]; share[giver] < 1 {
			underfull, overfull = append(underfull, giver), overfull[1:]
		}
	}
	return k
}

func (k *kronecker) draw(random *stream) (u, v uint32) {
	for level := 0; level < k.scale; level += 2 * tableLevels {
		bits := random.next()
		first, second := k.pick(uint32(bits)), k.pick(uint32(bits>>32))
		u = (u<<tableLevels|uint32(first[0]))<<tableLevels | uint32(second[0])
		v = (v<<tableLevels|uint32(first[1]))<<tableLevels | uint32(second[1])
	}
	return k.permute(u), k.permute(v)
}

// pick chooses between a cell and its alias without a branch, which would be mispredicted.
func (k *kronecker) pick(bits uint32) *[2]uint16 {
	cell := &k.table[bits%cells]
	return &cell.ends[(cell.keep-1-bits>>cellBits)>>31]
}

package generate

// shuffle is a random permutation of a graph's ids.
type shuffle struct {
	scale int
	keys  [3]uint64
}

func newShuffle(s Spec) shuffle {
	k, random := shuffle{scale: s.Size}, stream(s.key(shuffleKey))
	for round := range k.keys {
		k.keys[round] = random.next() | 1
	}
	return k
}

// permute shuffles the low scale bits of id without a table, whose every look-up
// would miss the cache. Each step is one to one on that many bits.
func (k *shuffle) permute(id uint32) uint32 {
	mask, half := uint32(1)<<(k.scale&31)-1, (k.scale+1)/2&31
	for _, key := range &k.keys {
		id = (id*uint32(key) + uint32(key>>32)) & mask
		id ^= id >> half
	}
	return id
}

package operator

// The definitions in package semiring embed these handles. Each carries an untyped form without
// adding a name to the public API.
type (
	// Handle carries an Op.
	Handle struct{ op *Op }
	// MonoidHandle carries a Monoid.
	MonoidHandle struct{ monoid *Monoid }
)

// NewHandle returns a handle that carries op.
func NewHandle(op *Op) Handle { return Handle{op} }

// NewMonoidHandle returns a handle that carries m.
func NewMonoidHandle(m *Monoid) MonoidHandle { return MonoidHandle{m} }

func (h Handle) carriedOp() *Op               { return h.op }
func (h MonoidHandle) carriedMonoid() *Monoid { return h.monoid }

type (
	// Definition is a type that embeds a Handle.
	Definition       interface{ carriedOp() *Op }
	monoidDefinition interface{ carriedMonoid() *Monoid }
)

// Of returns the untyped form of an operator's definition, or nil for the zero definition.
func Of[D Definition](d D) *Op { return d.carriedOp() }

// MonoidOf returns the untyped form of a monoid's definition. That of the zero definition has no Op.
func MonoidOf[D monoidDefinition](d D) *Monoid {
	if m := d.carriedMonoid(); m != nil {
		return m
	}
	return &Monoid{}
}

// SemiringOf returns the untyped form of a semiring's definition.
func SemiringOf[M monoidDefinition, O Definition](d interface {
	Add() M
	Multiply() O
},
) Semiring {
	return Semiring{MonoidOf(d.Add()), Of(d.Multiply())}
}

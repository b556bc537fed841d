// Package sample uses all that grbgen supports, so that tests can compare its operators with these functions.
package sample

//go:generate go run ../..

import (
	"math"
	"math/bits"
)

type meters float32

type point struct {
	X, Y meters
	Tag  int8
}

type body struct {
	point
	Mass  float64
	Grid  [2][3]int16
	Alive bool
}

const scale = 1.0 / 3

//grb:operator
func plus(x, y float32) float32 { return x + y }

//grb:operator
func times(x, y float32) float32 { return x * y }

//grb:operator
func damp(x float32, y float64) float64 { return float64(x)/2 + y }

//grb:operator
func quotients(x, y int64) [6]int64 {
	a, b := int8(x), int8(y)
	a /= b
	return [...]int64{x / y, x % y, int64(a), int64(uint16(x) / uint16(y)), int64(uint64(x) / uint64(y)), 7 / y}
}

//grb:operator
func integers(x, y int64) (z [16]int64) {
	a, b, n := int8(x), uint16(y), uint8(y)%80
	z[0], z[1], z[2] = x*y+math.MinInt64, -x&^y, int64(a*a-a)
	z[3], z[4], z[5] = int64(b*b^^b), x<<n, x>>n
	z[6], z[7], z[8] = int64(a<<n>>1), int64(uint32(x)>>n|1<<(n%32)), min(x, y, 3)-max(x, y)
	z[9] = int64(bits.OnesCount64(uint64(x)) + 100*bits.LeadingZeros16(b) + 10000*bits.TrailingZeros32(uint32(x)) + 1000000*bits.Len(uint(y)))
	z[10], z[11] = int64(bits.RotateLeft16(b, int(a)))+int64(bits.Reverse8(n)), int64(bits.ReverseBytes64(uint64(x))^bits.Reverse64(uint64(y)))
	high, low := bits.Mul64(uint64(x), uint64(y))
	sum, carry := bits.Add64(high, low, 1)
	difference, borrow := bits.Sub64(high, low, carry)
	z[12], z[13], z[14] = int64(sum+carry), int64(difference-borrow), int64(math.Float32bits(float32(x))^math.Float32bits(float32(uint64(y))))
	z[15]--
	return z
}

//grb:operator
func exact(x, y float64) [18]float64 {
	narrow := float32(x)
	narrow *= float32(y)
	return [...]float64{
		x*y + x*scale, x / y, float64(narrow - 0.1), min(x, y), max(x, y, -1), math.Max(x, y), math.Min(x, y), math.Sqrt(x), math.Floor(x), math.Ceil(-x),
		math.Round(x), math.RoundToEven(x), math.Trunc(x), math.Mod(x, y), math.FMA(x, y, 1), math.Copysign(math.Abs(x), 1-y*y), 17: classify(x, y),
	}
}

func classify(x, y float64) float64 {
	switch {
	case math.IsNaN(x):
		return math.Inf(-1)
	case math.IsInf(x, 1), x != y && math.Signbit(x):
		return math.NaN()
	}
	return math.Float64frombits(math.Float64bits(x) + 1)
}

//grb:operator
func truncated(x float64) [4]int64 {
	return [4]int64{int64(x), int64(int8(x)), int64(uint32(float32(x))), int64(uint64(x))}
}

//grb:operator
func inexact(x, y float64) [22]float64 {
	return [...]float64{
		math.Cbrt(x), math.Exp(x), math.Exp2(x), math.Expm1(x), math.Log(x), math.Log2(x), math.Log10(x), math.Log1p(x), math.Sin(x), math.Cos(x), math.Tan(x),
		math.Asin(x), math.Acos(x), math.Atan(x), math.Sinh(x), math.Cosh(x), math.Tanh(x), math.Erf(x), math.Erfc(x), math.Pow(x, y), math.Hypot(x, y), math.Atan2(x, y),
	}
}

func (p point) swapped() (q point, same bool) {
	q = point{Y: p.X, X: p.Y}
	same = q == p
	return
}

//grb:operator merge
func collide(x, y body) body {
	if q, same := x.point.swapped(); !same && x.Grid != y.Grid { //nolint:staticcheck // grbgen takes no promoted method
		x.point = q
	} else if x.Alive {
		x := x.Mass + 1
		y.Mass = x
	}
rows:
	for i, row := range y.Grid {
		for j := len(row) - 1; j >= 0 && x.Tag < 100; j-- {
			switch k := row[j] % 5; k {
			default:
				x.Tag++
			case 0, 1:
				continue
			case 2:
				continue rows
			case -1:
				if j == 1 {
					break rows
				} else if j == 2 {
					break
				}
				x.Grid[i][j], x.Grid[i][0] = x.Grid[i][0], x.Grid[i][j]+k
			}
			y.Grid[1][j]++
			x.X += y.Y * 2
		}
	}
	var total meters
	for k := range uint8(y.Tag) % 4 {
		total += meters(k)
	}
	return body{point{x.X + total, x.Y, x.Tag}, y.Mass, x.Grid, x.Alive != y.Alive}
}

//grb:operator
func banded(x float32, i, j int, width int) bool { return x > 0 && max(i-j, j-i) <= width }

//go:build !linux

package parallel

import "time"

// YieldCore does nothing here.
func YieldCore() {}

// SleepThread is time.Sleep here.
func SleepThread(d time.Duration) { time.Sleep(d) }

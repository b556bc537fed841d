package parallel

import (
	"syscall"
	"time"
)

// YieldCore lets another thread have this core, if one is waiting for it.
func YieldCore() { _, _, _ = syscall.RawSyscall(syscall.SYS_SCHED_YIELD, 0, 0, 0) }

// SleepThread is time.Sleep for less than the millisecond to which that rounds up in an idle process. A signal may end it early.
func SleepThread(d time.Duration) {
	span := syscall.NsecToTimespec(int64(d))
	_ = syscall.Nanosleep(&span, nil)
}

package procgroup

import (
	"errors"
	"os"
	"os/exec"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

// A job is a job object. The system kills its processes when this process ends. No lock can
// outlive this process here, so only what a program leaves after it has succeeded may linger.
type job struct {
	alone
	handle windows.Handle
	linger bool
}

// Start starts cmd in a job object.
func Start(cmd *exec.Cmd, opts Options) (*Process, error) {
	handle, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, err
	}
	j := job{alone: alone{cmd}, handle: handle, linger: opts.Linger}
	if err := j.setLimits(windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE); err != nil {
		return nil, errors.Join(err, windows.CloseHandle(handle))
	}
	p, err := StartAlone(cmd)
	if err != nil {
		return nil, errors.Join(err, windows.CloseHandle(handle))
	}
	_ = cmd.Process.WithHandle(func(process uintptr) { // it fails if the program has ended already
		_ = windows.AssignProcessToJobObject(handle, windows.Handle(process))
	})
	p.family = j
	return p, nil
}

func (j job) setLimits(flags uint32) error {
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = flags
	_, err := windows.SetInformationJobObject(j.handle, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	return err
}

func (j job) terminate() {
	_ = windows.TerminateJobObject(j.handle, 1)
	j.signal(os.Kill)
}

func (j job) wait(time.Duration) bool {
	if j.linger && j.cmd.ProcessState.Success() {
		_ = j.setLimits(0)
	}
	_ = windows.CloseHandle(j.handle)
	return false
}

func (a alone) signal(os.Signal) { _ = a.cmd.Process.Kill() }

// cancelAsGroup leaves cmd as it is, so cancelling kills only the program itself.
func cancelAsGroup(*exec.Cmd) {}

// Holders returns nothing here, since no process outlives the holder of its lock.
func Holders(string) []int { return nil }

package fileinfo

import (
	"os"
	"syscall"
	"time"
)

func birth(_ string, info os.FileInfo) time.Time {
	return time.Unix(info.Sys().(*syscall.Stat_t).Birthtimespec.Unix())
}

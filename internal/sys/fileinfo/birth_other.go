//go:build !linux && !darwin && !windows

package fileinfo

import (
	"os"
	"time"
)

func birth(string, os.FileInfo) time.Time { return time.Time{} }

package carve

import (
	"encoding/binary"
	"io"
	"maps"
)

// A WAL is a header and then frames. A frame is a header and a page.
const (
	walHeader   = 32
	frameHeader = 24
)

// An overlay reads whole pages of a database, each from its WAL if that has it.
type overlay struct {
	file, wal io.ReaderAt
	frames    map[int64]int64 // from a page's offset in the file to that in the WAL
}

// overlaid returns the database as of the WAL's last commit, and its size then, which is 0 if
// there is none. It takes the salt from the first frame, since the WAL's own header may be damaged.
func overlaid(file, wal io.ReaderAt) (o overlay, size int64) {
	o = overlay{file: file, wal: wal, frames: map[int64]int64{}}
	uncommitted := map[int64]int64{}
	header := make([]byte, frameHeader)
	var firstSalt string
	for at := int64(walHeader); ; at += frameHeader + pageSize {
		if _, err := wal.ReadAt(header, at); err != nil {
			return o, size
		}
		page := binary.BigEndian.Uint32(header)
		pagesAfterCommit := binary.BigEndian.Uint32(header[4:]) // 0 unless the frame ends a transaction
		salt := string(header[8:16])
		if firstSalt == "" {
			firstSalt = salt
		}
		if salt != firstSalt {
			return o, size // the rest is from before the WAL last started again
		}
		uncommitted[pageOffset(page)] = at + frameHeader
		if pagesAfterCommit > 0 {
			maps.Copy(o.frames, uncommitted)
			clear(uncommitted)
			size = int64(pagesAfterCommit) * pageSize
		}
	}
}

func (o overlay) ReadAt(page []byte, at int64) (int, error) {
	if frame, ok := o.frames[at]; ok {
		return o.wal.ReadAt(page, frame)
	}
	return o.file.ReadAt(page, at)
}

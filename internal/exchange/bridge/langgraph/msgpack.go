package langgraph

import (
	"errors"
	"fmt"
	"math"

	"github.com/baton/baton/internal/core/jsonl"
)

// This file decodes MessagePack as Python's LangGraph writes it. Its extensions nest, each
// holding MessagePack again, and one limit on depth and size must hold through them all.

// maxValues bounds memory, since one byte can stand for a value.
const maxValues = 1 << 20

var (
	errCut     = errors.New("its MessagePack ends too soon")
	errTooMany = errors.New("it holds more than a million values")
)

// unpack returns nil, bool, float64, string, []any and map[string]any. Bytes, and objects
// that have no form as plain data, are nil.
func unpack(data []byte) (any, error) {
	return (&unpacker{data: data, left: new(maxValues)}).whole(0)
}

// An unpacker keeps its first error, after which it has no more data.
type unpacker struct {
	data []byte
	left *int // how many more values there may be
	err  error
}

func (u *unpacker) whole(depth int) (any, error) {
	v := u.value(depth)
	if u.err == nil && len(u.data) > 0 {
		u.err = errors.New("its MessagePack goes on after its end")
	}
	return v, u.err
}

func (u *unpacker) fail(err error) {
	u.data = nil
	if u.err == nil {
		u.err = err
	}
}

func (u *unpacker) take(n uint64) (taken []byte) {
	if n > uint64(len(u.data)) {
		u.fail(errCut)
		return nil
	}
	taken, u.data = u.data[:n], u.data[n:]
	return taken
}

func (u *unpacker) number(size uint64) (n uint64) {
	for _, b := range u.take(size) {
		n = n<<8 | uint64(b)
	}
	return n
}

func (u *unpacker) value(depth int) any {
	*u.left--
	if *u.left < 0 {
		u.fail(errTooMany)
	} else if depth > jsonl.MaxDepth {
		u.fail(fmt.Errorf("it is %w", jsonl.ErrTooDeep))
	}
	switch b := u.number(1); {
	case b <= 0x7f, b >= 0xe0: // fixint
		return float64(int8(b))
	case b <= 0x8f: // fixmap
		return u.object(b&0x0f, depth)
	case b <= 0x9f: // fixarray
		return u.list(b&0x0f, depth)
	case b <= 0xbf: // fixstr
		return string(u.take(b & 0x1f))
	case b == 0xc0: // nil
	case b == 0xc1: // never used
		u.fail(errors.New("it is not MessagePack"))
	case b <= 0xc3: // false, true
		return b == 0xc3
	case b <= 0xc6: // bin 8 to 32
		u.take(u.number(1 << (b - 0xc4)))
	case b <= 0xc9: // ext 8 to 32
		return u.extension(u.number(1<<(b-0xc7)), depth)
	case b == 0xca: // float 32
		return finite(float64(math.Float32frombits(uint32(u.number(4)))))
	case b == 0xcb: // float 64
		return finite(math.Float64frombits(u.number(8)))
	case b <= 0xcf: // uint 8 to 64
		return float64(u.number(1 << (b - 0xcc)))
	case b <= 0xd3: // int 8 to 64, whose sign the shifts extend
		unused := 64 - 8<<(b-0xd0)
		return float64(int64(u.number(1<<(b-0xd0))<<unused) >> unused)
	case b <= 0xd8: // fixext 1 to 16
		return u.extension(1<<(b-0xd4), depth)
	case b <= 0xdb: // str 8 to 32
		return string(u.take(u.number(1 << (b - 0xd9))))
	case b <= 0xdd: // array 16 and 32
		return u.list(u.number(2<<(b-0xdc)), depth)
	default: // map 16 and 32
		return u.object(u.number(2<<(b-0xde)), depth)
	}
	return nil
}

func finite(f float64) any {
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return nil
	}
	return f
}

// list does not allocate for n values in advance, since a damaged file may give any n.
func (u *unpacker) list(n uint64, depth int) any {
	list := []any{}
	for range n {
		if u.err != nil {
			break
		}
		list = append(list, u.value(depth+1))
	}
	return list
}

func (u *unpacker) object(n uint64, depth int) any {
	object := map[string]any{}
	for range n {
		if u.err != nil {
			break
		}
		key := fmt.Sprint(u.value(depth + 1)) // Python's need not be strings
		object[key] = u.value(depth + 1)
	}
	return object
}

// LangGraph's extensions. Those up to extPydantic name a module and a class, and then give
// what the object is made from.
const (
	extPydantic = 5
	extSnapshot = 7 // of a delta channel
)

func (u *unpacker) extension(size uint64, depth int) any {
	code := u.number(1)
	body := u.take(size)
	if u.err != nil || code > extPydantic && code != extSnapshot {
		return nil
	}
	v, err := (&unpacker{data: body, left: u.left}).whole(depth + 1)
	switch parts, _ := v.([]any); {
	case err != nil:
		u.fail(err)
	case code == extSnapshot:
		return v
	case len(parts) >= 3 && parts[1] == "Overwrite":
		fields, _ := parts[2].(map[string]any)
		return map[string]any{overwrite: fields["value"]}
	case len(parts) >= 3:
		return parts[2]
	}
	return nil
}

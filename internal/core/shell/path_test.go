package shell_test

import (
	"testing"

	"github.com/baton/baton/internal/core/shell"
)

func TestOnlyWindowsPathsIgnoreCase(t *testing.T) {
	for _, c := range []struct {
		dir, path, want string
		within          bool
	}{
		{`c:\users\me\shop`, `C:\Users\Me\Shop\Orders\DB.go`, "Orders/DB.go", true},
		{`c:/Shop/`, `C:\Shop`, ".", true},
		{`\\host\Share`, `\\HOST\share\a.go`, "a.go", true},
		{`c:\shop`, `C:\Shop-v2\a.go`, "C:/Shop-v2/a.go", false},
		{`c:\shop\web`, `C:\Shop`, "C:/Shop", false},
		{"/shop", "/Shop/a.go", "/Shop/a.go", false},
		{"/shop", "/shop/a.go", "a.go", true},
	} {
		if got, within := shell.Within(c.dir, c.path); got != c.want || within != c.within {
			t.Errorf("%+v: got %q, %t", c, got, within)
		}
	}
}

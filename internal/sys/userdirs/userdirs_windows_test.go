package userdirs_test

import (
	"testing"

	"github.com/baton/baton/internal/sys/userdirs"
)

func TestTheHomeIsWhereTheClientsLook(t *testing.T) {
	for want, env := range map[string][]string{
		`C:\Users\u`: {`HOME=H:\`, `UserProfile=C:\Users\u`},
		`C:\scratch`: {`HOME=C:\scratch`},
	} {
		if got := userdirs.Home(userdirs.EnvOf(env)); got != want {
			t.Errorf("%q gives %q", env, got)
		}
	}
}

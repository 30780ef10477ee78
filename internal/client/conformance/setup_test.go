package conformance_test

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/client/clienttest"
	"github.com/baton/baton/internal/client/hookcall"
	"github.com/baton/baton/internal/client/install"
	"github.com/baton/baton/internal/client/spec"
)

func TestEveryClientComesAndGoes(t *testing.T) {
	for _, files := range [][]string{nil, clienttest.LivedIn()} {
		for _, scope := range []string{"--project", "--user"} {
			for _, names := range append(slices.Collect(slices.Chunk(agent.Connectable().Names(), 1)), agent.Connectable().Names()) {
				t.Run(scope+" "+strings.Join(names, " "), func(t *testing.T) {
					w, args := clienttest.NewWorld(t, files...), append([]string{scope}, names...)
					before := w.Snapshot()
					planned := w.Init(append(args, "--dry-run")...)
					w.Same(before)
					done := w.Init(args...)
					if !slices.Equal(planned.Changes, done.Changes) || slices.ContainsFunc(done.Changes, func(c install.Change) bool { return c.Err != nil }) {
						t.Errorf("planned %v\ndid %v", planned.Changes, done.Changes)
					}
					installed := w.Snapshot()
					if again := w.Init(args...); len(again.Changes) > 0 {
						t.Errorf("a second run changed %v", again.Changes)
					}
					w.Init(scope, "--remove", "--dry-run")
					w.Same(installed)
					if removed := w.Init(scope, "--remove"); !slices.Equal(removed.Clients, names) {
						t.Errorf("removed %v", removed.Clients)
					}
					w.Init(scope, "--remove")
					w.Same(before)
				})
			}
		}
	}
}

// fullScope returns the flag of init for a project, unless the client has some part only for the user.
func fullScope(w clienttest.World, c spec.Client) string {
	l := c.Setup.Layout(install.ProjectSite(w.Getenv, w.Path("shop")), "")
	if l.Hooks.Part == nil || l.Server.Part == nil {
		return "--user"
	}
	return "--project"
}

func TestItIsFoundAndHealthyAfterInit(t *testing.T) {
	forEach(t, spec.Client.Connectable, func(t *testing.T, c spec.Client) {
		w := clienttest.NewWorld(t, "bin/"+c.Setup.Programs[0], "#!/bin/sh\n")
		if got := w.Init(fullScope(w, c)).Clients; !slices.Equal(got, []string{c.Name}) {
			t.Fatalf("with its program on the PATH, init sets up %v", got)
		}
		// Its own obstacles, such as approvals that are still to be given, are tested in its folder.
		setup := *c.Setup
		setup.Obstacles = nil
		got := install.Check(install.Clients{{Name: c.Name, Setup: &setup}}, w.Getenv, w.Path("shop"))[0]
		if !got.Found || !got.Wired || len(got.Problems) > 0 {
			t.Errorf("%+v", got)
		}
	})
}

func TestEveryHookThatItInstallsIsKnown(t *testing.T) {
	forEach(t, spec.Client.Connectable, func(t *testing.T, c spec.Client) {
		w := clienttest.NewWorld(t)
		var written string
		for _, change := range w.Init(fullScope(w, c), c.Name).Changes {
			written += change.After
		}
		// A hook is a command in the settings, or a call in a plugin.
		calls := regexp.MustCompile(`(?:baton hook [a-z0-9]+ |call\(")([A-Za-z]{4,})\b`).FindAllStringSubmatch(written, -1)
		if len(calls) == 0 {
			t.Fatalf("no hook is in %s", written)
		}
		for _, call := range calls {
			if event := call[1]; event != "EVENT" && hookcall.Kind(event) == "" {
				t.Errorf("baton does not know the event %s", event)
			}
		}
	})
}

func TestItsDocsNameTheFilesThatInitWrites(t *testing.T) {
	forEach(t, spec.Client.Connectable, func(t *testing.T, c spec.Client) {
		for scope, files := range map[string]spec.Files{"--project": c.Docs.ProjectFiles, "--user": c.Docs.UserFiles} {
			documented := files.Hooks + files.Server + files.Instructions
			for _, change := range clienttest.NewWorld(t).Init(scope, "--dry-run", c.Name).Changes {
				name := change.Path
				if scope == "--user" {
					name = path.Base(name) // the folder has a column of its own
				}
				if !strings.Contains(documented, name+"`") {
					t.Errorf("%s: %s is not in %q", scope, change.Path, documented)
				}
			}
		}
	})
}

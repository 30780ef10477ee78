package hookcall

import (
	"path/filepath"
	"slices"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/client/spec"
	"github.com/baton/baton/internal/sys/userdirs"
)

// callerOf returns the client that runs a hook which was installed for the one named. Any client
// may add a member to its input, so the members count only if nothing shows whose the session is.
func callerOf(name string, in spec.HookInput, env userdirs.Env) spec.Client {
	named := withHooks(name)
	others := slices.DeleteFunc(agent.Clients(), func(c spec.Client) bool {
		return !slices.Contains(c.Hooks.AlsoRuns, name)
	})
	if len(others) == 0 {
		return named
	}
	id, path := sessionOf(in), filepath.ToSlash(in.TranscriptPath)
	all := append(slices.Clone(others), named)
	for _, c := range all {
		if path != "" && c.Hooks.IsTranscript != nil && c.Hooks.IsTranscript(path, id) {
			return c
		}
	}
	for _, c := range all {
		if id != "" && c.SessionVar != "" && env(c.SessionVar) == id {
			return c
		}
	}
	alike := slices.DeleteFunc(others, func(c spec.Client) bool { return !c.Hooks.IsCaller(name, in, env) })
	if len(alike) == 0 {
		return named
	}
	if c, ok := keeperOf(all, in, env); ok {
		return c
	}
	// Variables prove less than a session does, since an agent further out may have set them.
	for _, c := range append(slices.Clone(alike), named) {
		if isRunning(c, env) {
			return c
		}
	}
	return alike[0]
}

// keeperOf returns the one of some clients that has a transcript of the input's session.
func keeperOf(clients []spec.Client, in spec.HookInput, env userdirs.Env) (spec.Client, bool) {
	given, _ := agent.Identify(in.TranscriptPath) // there may be no such file
	for _, c := range clients {
		if c.Name == given.Client {
			return c, true
		}
	}
	id := sessionOf(in)
	if id == "" || userdirs.Home(env) == "" {
		return spec.Client{}, false
	}
	for _, c := range clients {
		for _, path := range c.Format.Locate(env, id) {
			if found, _ := agent.Identify(path); found.ID == id && found.Client == c.Name {
				return c, true
			}
		}
	}
	return spec.Client{}, false
}

// isRunning reports whether one of a client's variables is set.
func isRunning(c spec.Client, env userdirs.Env) bool {
	return slices.ContainsFunc(slices.Concat(c.Variables, c.Hooks.Variables), func(name string) bool {
		return env(name) != ""
	})
}

package install

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/baton/baton/internal/sys/userdirs"
)

// A Setup says how to connect one client to baton.
type Setup struct {
	// Programs are the names under which the client may be on the PATH.
	Programs []string
	// Folder returns where it keeps the user's settings.
	Folder func(userdirs.Env) string
	// Lodger, if set, begins the names that another program keeps in that folder. They do not show that
	// the client is installed.
	Lodger string
	// Layout returns where baton's parts go at a site, as its files now stand.
	// folder is what Folder returned.
	Layout func(s *Site, folder string) Layout
	// SharesHooks says that another client runs the same file of hooks.
	SharesHooks bool

	// Asks says which approvals to expect in a project, and AsksUser after --user.
	// Each follows the client's title in a sentence.
	Asks, AsksUser string
	// Caveat, if set, returns a note on the planned files of a site, or "".
	Caveat func(s *Site) string
	// Obstacles, if set, returns the client's own settings that keep baton out.
	Obstacles func(v View) []Problem

	// Marketplace is set if the client can install baton's plugin.
	Marketplace *Marketplace
}

// A Layout is the places of baton's three parts.
type Layout struct{ Hooks, Server, Block Spot }

// A Spot is a part and its file. A client without that part has the zero Spot.
type Spot struct {
	Part Part
	Path string
	Also []string // where an earlier run may have put it
}

// A Client is an agent's program that can be set up.
type Client struct {
	Name, Title string
	*Setup
}

// found reports whether c is on this machine, without running it.
func (c Client) found(env userdirs.Env) bool {
	if folder := c.Folder(env); filepath.IsAbs(folder) {
		files, err := os.ReadDir(folder)
		isOwn := func(f os.DirEntry) bool { return c.Lodger == "" || !strings.HasPrefix(f.Name(), c.Lodger) }
		if err == nil && (len(files) == 0 || slices.ContainsFunc(files, isOwn)) {
			return true
		}
	}
	return slices.ContainsFunc(c.Programs, func(program string) bool { return onPath(env, program) })
}

func onPath(env userdirs.Env, program string) bool {
	_, found := userdirs.LookPath(env, program)
	return found
}

// Clients is a list of clients, in the order in which they are set up.
type Clients []Client

// Names returns their names, in order.
func (cs Clients) Names() (names []string) {
	for _, c := range cs {
		names = append(names, c.Name)
	}
	return names
}

func (cs Clients) has(c Client) bool {
	return slices.ContainsFunc(cs, func(other Client) bool { return other.Name == c.Name })
}

func (cs Clients) filter(keep func(Client) bool) Clients {
	return slices.DeleteFunc(slices.Clone(cs), func(c Client) bool { return !keep(c) })
}

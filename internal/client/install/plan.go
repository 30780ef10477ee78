package install

import "reflect"

// planInstall adds the parts of the chosen clients to the site's files, in memory.
func (s *Site) planInstall(chosen, installed Clients) Result {
	r := Result{Clients: chosen.Names()}
	s.attributeServers(installed)
	for _, c := range chosen {
		l := s.layout(c)
		hadServer := s.Holds(l.Server)
		s.add(l.Hooks)
		if !s.wouldDoubleServer(c) {
			s.add(l.Server)
		}
		s.add(l.Block)
		switch {
		case !hadServer && s.Holds(l.Server):
			s.memo(s.open(l.Server.Path))[serverKey] = ours
		case hadServer && s.memo(s.open(l.Server.Path))[serverKey] != ours:
			f := s.open(l.Server.Path)
			s.memo(f)[serverKey] = theirs
			r.note("%s already has an MCP server called baton, which was left as it is.", s.Show(f.path))
		}
	}
	for _, c := range chosen {
		s.noteWhatToExpect(c, &r)
	}
	if len(chosen) > 0 {
		r.note("init grants no permission. Do not allow all of baton in an agent's shell: baton run can run anything.")
	}
	if p, found := missingProgram(s.Env); found {
		r.note("%s; %s.", p.Text, p.Fix)
	}
	if note := slowProgram(s.Env); note != "" {
		r.note("%s", note)
	}
	return r
}

func (s *Site) noteWhatToExpect(c Client, r *Result) {
	asks := c.Asks
	if s.User {
		asks = c.AsksUser
	}
	r.note("%s %s", c.Title, asks)
	if c.Caveat == nil {
		return
	}
	if caveat := c.Caveat(s); caveat != "" {
		r.note("%s", caveat)
	}
}

// attributeServers settles who wrote the MCP entries that the record does not
// know, as in a teammate's clone: baton, if the client's hooks are there too.
func (s *Site) attributeServers(installed Clients) {
	for _, c := range installed {
		at := s.layout(c).Server
		if !s.Holds(at) {
			continue
		}
		if m := s.memo(s.open(at.Path)); m[serverKey] == "" {
			m[serverKey] = ours
		}
	}
}

// A use is a kind of part in a file, which several clients may share.
type use struct {
	kind reflect.Type
	file *file
}

// A removal is a plan in the making.
type removal struct {
	*Site
	result   Result
	neededBy map[use]string // the title of a client that stays
}

// planRemoval takes the parts of the chosen clients out of the site's files, in memory,
// unless another client needs them.
func (s *Site) planRemoval(chosen, installed Clients) Result {
	s.attributeServers(installed)
	r := removal{Site: s, neededBy: map[use]string{}}
	for _, c := range installed {
		if chosen.has(c) {
			r.result.Clients = append(r.result.Clients, c.Name)
		} else {
			r.keep(c)
		}
	}
	// Which files a client uses depends on which exist, so ask before any goes.
	var layouts []Layout
	for _, c := range chosen {
		layouts = append(layouts, s.layout(c))
	}
	for _, l := range layouts {
		for _, f := range r.unneeded(l.Server) {
			r.removeServer(l.Server.Part, f)
		}
		for _, at := range []Spot{l.Hooks, l.Block} {
			for _, f := range r.unneeded(at) {
				s.remove(at.Part, f)
			}
		}
	}
	return r.result
}

func (r *removal) keep(c Client) {
	l := r.layout(c)
	for _, at := range []Spot{l.Hooks, l.Server, l.Block} {
		if at.Part != nil {
			r.neededBy[use{reflect.TypeOf(at.Part), r.open(at.Path)}] = c.Title
		}
	}
}

// unneeded returns the files of a spot in which no other client needs its part.
func (r *removal) unneeded(at Spot) (files []*file) {
	if at.Part == nil {
		return nil
	}
	for _, path := range append(at.Also, at.Path) {
		f := r.open(path)
		switch other := r.neededBy[use{reflect.TypeOf(at.Part), f}]; {
		case other == "":
			files = append(files, f)
		case path == at.Path && r.Holds(at):
			r.result.note("%s keeps baton's entry, which %s uses too.", r.Show(f.path), other)
		}
	}
	return files
}

// removeServer leaves an entry that the user wrote. It goes on with a file that cannot be
// understood, so that the fault is reported.
func (r *removal) removeServer(p Part, f *file) {
	_, err := p.in(f.text)
	understood := err == nil
	if understood && r.memo(f)[serverKey] != ours {
		return
	}
	r.remove(p, f)
	if f.err != nil {
		return
	}
	if r.Holds(Spot{Part: p, Path: f.path}) {
		r.result.note("%s keeps its MCP server baton, which is not as baton writes it.", r.Show(f.path))
	}
	delete(r.memo(f), serverKey)
}

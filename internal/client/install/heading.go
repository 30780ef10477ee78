package install

import "slices"

// A Heading is a member that a client wants at the top of its file, such as a
// version. It comes and goes only while the file holds nothing else.
type Heading struct {
	Name  string
	Value string // in JSON
}

func (h Heading) add(d *document, section string) {
	if h.Name == "" || !h.alone(d, section) {
		return
	}
	if d.find(h.Name) != nil {
		d.memo[h.Name] = theirs
		return
	}
	delete(d.memo, h.Name)
	d.put([]string{h.Name}, h.Value)
}

func (h Heading) remove(d *document, section string) {
	if h.Name == "" || d.memo[h.Name] == theirs || !h.alone(d, section) {
		return
	}
	if path := []string{h.Name}; d.holds(path, h.Value) && !d.annotated(path) {
		d.drop(path)
	}
}

func (h Heading) alone(d *document, section string) bool {
	return !slices.ContainsFunc(items(d.find()), func(it item) bool {
		return it.key != h.Name && (it.key != section || len(items(it.value)) > 0)
	})
}

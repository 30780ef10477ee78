package install

// UserSite returns the site of the user's settings.
var UserSite = userSite

// Commands returns the event and the sh command of each of baton's hooks in a file's text.
func (h Hooks) Commands(text string) (all [][2]string, _ error) {
	d, err := parseJSON(text, nil)
	if err != nil {
		return nil, err
	}
	for _, k := range h.find(d) {
		handler := d.get(k.path...)
		command := Strings([]any{Lookup(handler, "command"), Lookup(handler, "bash")})[0]
		all = append(all, [2]string{k.event, command})
	}
	return all, nil
}

package secret

import "strings"

// A command rule names a short flag that carries a secret for one program only.
type command struct {
	flags    string // the letters
	userPass bool   // the argument is "user:password"
	attached bool   // "-p x" means "ask me", and x is something else
}

var (
	curlCommand  = command{flags: "uU", userPass: true}
	mysqlCommand = command{flags: "p", attached: true}
	loginCommand = command{flags: "p"}
	redisCommand = command{flags: "a"}
	sqlCommand   = command{flags: "P"}
	ldapCommand  = command{flags: "w"}
	otherCommand = command{}
)

// noteCommand remembers text[from:to], which a space follows, if it is a program with a rule.
// A program's name also occurs in sentences, so it is forgotten after two plain words.
func (sc *scanner) noteCommand(from, to int) {
	s := sc.text
	if c := commandNamed(s, from, to); c != nil {
		sc.command, sc.operands = c, 0
		return
	}
	if sc.command == nil || sc.command.userPass || at(s, from-1) != ' ' || strings.HasPrefix(wordBefore(s, from), "-") {
		return
	}
	sc.operands++
	if sc.operands == 2 {
		sc.command = nil
	}
}

// commandNamed returns the rule of the program whose name ends with the word s[from:to], or nil.
func commandNamed(s string, from, to int) *command {
	switch before := s[:from]; s[from:to] {
	case "curl":
		return &curlCommand
	case "mysql", "mysqldump", "mysqladmin", "mysqlimport", "mysqlcheck", "mariadb":
		return &mysqlCommand
	case "sshpass", "mongo", "mongosh", "mongodump", "mongorestore":
		return &loginCommand
	case "login":
		if listed(wordBefore(s, from), " docker podman registry az oc ") {
			return &loginCommand
		}
	case "cli":
		if strings.HasSuffix(before, "redis-") || strings.HasSuffix(before, "valkey-") {
			return &redisCommand
		}
	case "sqlcmd":
		return &sqlCommand
	case "ldapsearch", "ldapadd", "ldapmodify":
		return &ldapCommand
	case "ssh", "scp", "rsync": // started by sshpass, with a -p of their own
		return &otherCommand
	}
	return nil
}

// endCommand forgets the program at a shell operator or a line break that is not escaped.
func (sc *scanner) endCommand(i int) {
	s := sc.text
	switch {
	case sc.command == nil:
	case s[i] == ';' && sc.command.userPass: // curl's headers hold semicolons
	case oneOf(s[i], "|&;"):
		if isBlank(at(s, i+1)) {
			sc.command = nil
		}
	case !strings.HasSuffix(strings.TrimSuffix(s[:i], "\r"), `\`):
		sc.command = nil
	}
}

// flag hides the argument of a flag that starts at i. The form "--password=x" is an assignment.
func (sc *scanner) flag(i int) {
	s := sc.text
	if before := at(s, i-1); before > ' ' && !isQuote(before) {
		return
	}
	end := skip(s, i, maxName, isSlug)
	name := s[i:end]
	switch c := sc.command; {
	case c == nil:
	case c.userPass && (name == "--user" || name == "--proxy-user"):
		sc.userPass(nextArgument(s, end))
		return
	case c.userPass && endsInUserFlag(name) && at(s, end) == ' ':
		sc.userPass(nextArgument(s, end))
		return
	case oneOf(at(s, i+1), c.flags):
		sc.shortFlag(i + 2)
		return
	}
	k := classify(name)
	if k < token || k > password || at(s, end) == '=' {
		return
	}
	from := nextArgument(s, end)
	if v := valueAt(s, from); from > end && at(s, from) != '-' && secretArgument(s, v, k) {
		sc.hideValue(v)
	}
}

// endsInUserFlag reports whether name is a few short flags of which the last is -u, as in "-sSu".
func endsInUserFlag(name string) bool {
	return len(name) > 2 && len(name) <= 6 && all(name[1:], isLetter) && name[len(name)-1] == 'u'
}

// nextArgument returns the start of the argument after a flag that ends at i,
// on a command line or in a list of strings. It returns i if there is none.
func nextArgument(s string, i int) int {
	if quote := quoteAt(s, i); quote != "" && at(s, i+len(quote)) == ',' {
		if next := skip(s, i+len(quote)+1, maxGap, func(c byte) bool { return c <= ' ' }); quoteAt(s, next) != "" {
			return next
		}
	}
	// Help text sets a description off with several spaces.
	if oneOf(at(s, i), " =") && !isBlank(at(s, i+1)) {
		return i + 1
	}
	return i
}

// secretArgument tells "--password x" from a sentence or a usage line about the flag.
func secretArgument(s string, val value, k kind) bool {
	v := val.in(s)
	switch {
	case placeholder(v), location(v), metavariable(v), strings.HasPrefix(v, "id="):
		return false
	case listed(v, descriptions), listed(v, technicalWords):
		return false
	case val.quoted, mixed(v), generated(v), listed(v, weakPasswords), k == password && v == "secret":
		return true
	}
	next := skip(s, val.to, maxGap, isBlank)
	return all(v, isName) && (lineBreakAt(s, next) || oneOf(s[next], "-|&>\\\"'`"))
}

// shortFlag hides the argument of the current program's flag, which ends at i.
func (sc *scanner) shortFlag(i int) {
	s := sc.text
	from := nextArgument(s, i)
	if sc.command.userPass {
		sc.userPass(from)
		return
	}
	if sc.command.attached && from > i && s[i] != '=' {
		return
	}
	v := valueAt(s, from)
	text := v.in(s)
	// A program's name is also that of a container or a folder: docker's -p and find's tests follow it.
	ports := strings.Contains(text, ":") && !some(text, isLetter)
	findTest := from == i && listed(text, " rint rint0 rune erm ath ") // -print, -prune and so on
	if ports || findTest || at(s, from) == '-' || placeholder(text) || listed(text, descriptions) {
		return
	}
	sc.hideValue(v)
}

// userPass hides the password in the "user:password" argument at i.
func (sc *scanner) userPass(i int) {
	v := valueAt(sc.text, i)
	user, pass, ok := strings.Cut(v.in(sc.text), ":")
	switch {
	case !ok:
		// A trailing colon, trimmed as punctuation, makes the user an API key.
		if at(sc.text, v.to) == ':' && generated(user) && !placeholder(user) {
			sc.hideValue(v)
		}
	case pass == "" && generated(user) && !placeholder(user):
		sc.hide(v.from, v.from+len(user))
	case user != "" && all(user, isDigit) && all(pass, isDigit): // docker's uid:gid
	case !placeholder(pass):
		v.from += len(user) + 1
		sc.hideValue(v)
	}
}

package secret

import "strings"

// A command rule says where one program takes a secret, other than after a flag with a telling name.
type command struct {
	flags    string // the letters of the short flags that carry one
	userPass string // what parts the user from the password, if that argument has both
	attached bool   // "-p x" means "ask me", and x is something else
	operands bool   // any argument that looks like a secret is one
}

var (
	curlCommand    = command{flags: "uU", userPass: ":"}
	httpieCommand  = command{flags: "a", userPass: ":"}
	sambaCommand   = command{flags: "U", userPass: "%"}
	lftpCommand    = command{flags: "u", userPass: ","}
	mysqlCommand   = command{flags: "p", attached: true}
	loginCommand   = command{flags: "p"}
	redisCommand   = command{flags: "a"}
	capitalCommand = command{flags: "P"}
	ldapCommand    = command{flags: "w"}
	keygenCommand  = command{flags: "NP"}
	opensslCommand = command{flags: "kK"}
	storeCommand   = command{operands: true}
	oracleCommand  = command{attached: true} // see [scanner.dataSource]
	otherCommand   = command{}
)

// noteCommand remembers text[from:to], which a space follows, if it is a program with a rule.
// A program's name also occurs in sentences, so it is forgotten after two plain words.
func (sc *scanner) noteCommand(from, to int) {
	s := sc.text
	if c := commandNamed(s, from, to); c != nil {
		sc.command, sc.operands = c, 0
		return
	}
	if sc.command == nil || sc.command == &curlCommand || sc.command.operands {
		return
	}
	if at(s, from-1) != ' ' || strings.HasPrefix(wordBefore(s, from), "-") {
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
	case "mysql", "mysqldump", "mysqladmin", "mysqlimport", "mysqlcheck", "mariadb", "7z", "7za", "rar", "unrar":
		return &mysqlCommand
	case "sshpass", "mongo", "mongosh", "mongodump", "mongorestore":
		return &loginCommand
	case "login":
		if listed(wordBefore(s, from), " docker podman registry az oc ") {
			return &loginCommand
		}
		return storeAfter(s, from, " vault bao ")
	case "set", "put", "create":
		return storeAfter(s, from, " secret secrets user-secrets kv ")
	case "generic":
		return storeAfter(s, from, " secret ")
	case "password":
		if strings.HasSuffix(before, "-generic-") || strings.HasSuffix(before, "-internet-") { // macOS's keychain
			return &ldapCommand
		}
	case "user", "use":
		return storeAfter(s, from, " net ")
	case "htpasswd", "rabbitmqctl", "SecureString", "secretsmanager", "chpasswd":
		return &storeCommand
	case "parameter":
		if strings.HasSuffix(before, "put-") {
			return &storeCommand
		}
	case "http", "https", "xh":
		return &httpieCommand
	case "smbclient", "rpcclient":
		return &sambaCommand
	case "lftp":
		return &lftpCommand
	case "sqlplus", "expdp", "impdp", "sqlldr", "rman":
		return &oracleCommand
	case "openssl":
		return &opensslCommand
	case "keygen":
		return &keygenCommand
	case "pub", "sub":
		if strings.HasSuffix(before, "mosquitto_") {
			return &capitalCommand
		}
	case "cli":
		if strings.HasSuffix(before, "redis-") || strings.HasSuffix(before, "valkey-") {
			return &redisCommand
		}
	case "sqlcmd", "bcp", "zip", "unzip", "ipmitool":
		return &capitalCommand
	case "ldapsearch", "ldapadd", "ldapmodify":
		return &ldapCommand
	case "ssh", "scp", "rsync": // started by sshpass, with a -p of their own
		return &otherCommand
	}
	return nil
}

// storeAfter returns [storeCommand] if the word before i is in a list, or else nil.
func storeAfter(s string, i int, list string) *command {
	if listed(wordBefore(s, i), list) {
		return &storeCommand
	}
	return nil
}

// isOperand reports whether w is an argument of a program that stores secrets, and no flag makes it something else.
func (sc *scanner) isOperand(w suspect) bool {
	if sc.command == nil || !sc.command.operands || !w.unmistakable() {
		return false
	}
	before, ok := wordEndingBefore(sc.text, w.from)
	return ok && (before.text[0] != '-' || !endsInAttribute(before.text))
}

// endCommand forgets the program at a shell operator or a line break that is not escaped.
func (sc *scanner) endCommand(i int) {
	s := sc.text
	switch {
	case sc.command == nil:
	case s[i] == ';' && sc.command == &curlCommand: // curl's headers hold semicolons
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
	case c == &curlCommand && (name == "-b" || name == "--cookie"):
		sc.cookies(nextArgument(s, end), false)
		return
	case c == &opensslCommand && strings.HasPrefix(name, "-pass") && strings.HasPrefix(s[end:], " pass:"):
		sc.hideInput(valueAt(s, end+len(" pass:")))
		return
	case c.userPass != "" && (name == "--user" || name == "--proxy-user" || name == "--auth"):
		sc.userPass(nextArgument(s, end))
		return
	case c == &curlCommand && endsInUserFlag(name) && at(s, end) == ' ':
		sc.userPass(nextArgument(s, end))
		return
	case oneOf(at(s, i+1), c.flags) && (c != &opensslCommand || len(name) == 2):
		sc.shortFlag(i + 2)
		return
	}
	k := classify(name)
	if k < token || k > password || at(s, end) == '=' {
		return
	}
	from := nextArgument(s, end)
	v := valueAt(s, from)
	if name == "--secret" && resourceName(v.in(s)) {
		return
	}
	if from > end && at(s, v.from) != '-' && secretArgument(s, v, k) {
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
	case listed(v, descriptions), technical(v):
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
	if sc.command.userPass != "" {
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
	user, pass, ok := strings.Cut(v.in(sc.text), sc.command.userPass)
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

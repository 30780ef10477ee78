package secret

import "strings"

// placeholder reports whether v stands in for a secret: a variable, a template,
// a mask, or a word such as "null".
func placeholder(v string) bool {
	if v == "" || strings.HasPrefix(v, Marker) || strings.HasPrefix(v, "-----") {
		return true
	}
	return reference(v) || masked(v) || spelledOut(v) ||
		listed(v, " true false null nil none undefined redacted hidden masked placeholder todo tbd"+
			" test dummy fake foo bar ")
}

// reference reports whether v is filled in by a shell, a template or a formatter.
func reference(v string) bool {
	for _, opening := range [...]string{"${", "$(", "{{", "&lt;", "&#x3C;"} {
		if n := strings.Index(v, opening); n == 0 || n > 0 && (!generated(v) || strings.Contains(v, "}")) {
			return true
		}
	}
	last := v[len(v)-1]
	switch v[0] {
	case '$':
		end := skip(v, 1, len(v), isIdent)
		name := v[1:end]
		return (end == len(v) || oneOf(v[end], "/:.[-")) && variableName(name, v)
	case '<':
		return last == '>' || all(v[1:], isSlug) && !generated(v) || at(v, 1) == '<' || at(v, 1) == '%'
	case '{':
		return last == '}' || !generated(v) && !numbered(v[1:])
	case '[':
		return last == ']' || !generated(v) && !numbered(v[1:])
	case '%':
		return len(v) == 2 || last == '%' || oneOf(at(v, 1), "({[#+")
	case '#', '\\':
		return oneOf(at(v, 1), "{(")
	}
	return hasPrefixFold(v, "op://") || hasPrefixFold(v, "env:") || hasPrefixFold(v, "arn:")
}

// variableName reports whether the name that follows the dollar sign in v could be a variable's.
func variableName(name, v string) bool {
	if len(name) > 2 && isConstant(name) {
		return true
	}
	return !generated(v) && !numbered(name)
}

// numbered reports whether v is a capitalised word with digits in it, as passwords are and variables are not.
func numbered(v string) bool {
	return len(v) >= minPassword && isUpper(v[0]) && all(v, isAlnum) && some(v, isDigit) && !namesSecret(v)
}

// masked reports whether v has been blotted out or shortened already.
func masked(v string) bool {
	if !some(v, func(c byte) bool { return isAlnum(c) || c >= 0x80 }) {
		return true
	}
	if len(v) >= 3 && all(v, func(c byte) bool { return c|0x20 == 'x' || c == '-' }) {
		return true
	}
	return strings.HasSuffix(v, "...") || strings.Contains(v, "…") || strings.Contains(v, "•") ||
		strings.Contains(v, "***") || containsFold(v, "xxxxxx")
}

// spelledOut reports whether v describes what goes there, as "your-api-key" does.
func spelledOut(v string) bool {
	if hasSuffixFold(v, "-here") || hasSuffixFold(v, "_here") {
		return true
	}
	return containsFold(v, "your") && namesSecret(v) && !generated(v)
}

// namesSecret reports whether v mentions a secret, as variables and labels do.
func namesSecret(v string) bool {
	for _, word := range [...]string{"pass", "pwd", "secret", "token", "key", "cred"} {
		if containsFold(v, word) {
			return true
		}
	}
	return false
}

// generated reports whether v looks machine-made rather than built from words:
// it switches often between lower case, upper case and digits.
func generated(v string) bool {
	if len(v) < 12 {
		return false
	}
	switches, run, longest := 0, 0, 0
	for i := range len(v) {
		c, before := v[i], at(v, i-1)
		if !isAlnum(c) {
			run = 0
			continue
		}
		run++
		longest = max(longest, run)
		if isAlnum(before) && isDigit(c) != isDigit(before) || isLower(before) && isUpper(c) {
			switches++
		}
	}
	if !some(v, isDigit) {
		return len(v) >= 20 && switches*9 >= len(v)*2
	}
	return longest >= 8 && switches >= 4 && switches*5 >= len(v) || longest >= 24
}

// mixed reports whether v has something no word has: a digit among letters, or a symbol.
func mixed(v string) bool {
	if !some(v, isLetter) {
		return false
	}
	return (some(v, isDigit) || strings.ContainsAny(strings.TrimRight(v[1:], "!*"), "!@#$%^*+")) && !technical(v)
}

// technical reports whether v names an algorithm, an encoding, a type or a limit.
func technical(v string) bool {
	word := v[:skip(v, 0, maxName, isLetter)]
	versioned := isDigit(at(v, len(word))) || at(v, len(word)) == '-' && isDigit(at(v, len(word)+1))
	if len(v) < 2*minKey && !strings.ContainsAny(v, symbols) && !digest(v) {
		if listed(word, hashers) || versioned && listed(word, " sha md aes argon pbkdf utf oauth varchar min max ") {
			return true
		}
	}
	return listed(v, technicalWords)
}

// strangeWord reports whether v is a long run of small letters that does not end as English words do.
// That is how several words look when they are run together for a password.
func strangeWord(v string) bool {
	const least = 11
	if len(v) < least || !all(v, isLower) {
		return false
	}
	for ending := range strings.FieldsSeq(englishEndings) {
		if strings.HasSuffix(v, ending) {
			return false
		}
	}
	return !placeholder(v)
}

// describing reports whether v is a plain word that says what a password is like, such as "hashed".
func describing(v string) bool {
	participle := len(v) >= 6 && (hasSuffixFold(v, "ed") || hasSuffixFold(v, "able")) && len(v) <= 11
	return listed(v, descriptions) || technical(v) || participle && all(v, isLetter)
}

// hexNumber reports whether v is an integer constant of at most 64 bits.
func hexNumber(v string) bool { return strings.HasPrefix(v, "0x") && len(v) <= len("0x")+16 }

// digest reports whether v has the form of a UUID or a hexadecimal hash.
func digest(v string) bool {
	return len(v) >= 32 && all(v, func(c byte) bool { return isHex(c) || c == '-' })
}

// location reports whether v is a file's path or a URL.
func location(v string) bool {
	for _, prefix := range [...]string{"./", "../", "~/", "http://", "https://", "file:"} {
		if strings.HasPrefix(v, prefix) {
			return true
		}
	}
	if dot := strings.LastIndexByte(v, '.'); dot > 0 && listed(v[dot+1:], " pem key json txt p12 yaml yml ") {
		return true
	}
	if at(v, 0) == '/' {
		return !generated(v) && (!mixed(v) || strings.Count(v, "/") > 1)
	}
	return isLetter(at(v, 0)) && strings.HasPrefix(v[1:], `:\`) // a Windows drive
}

// expression reports whether v, which has no quotes, reads as code: a member
// access, a call or an index. next is the byte after it.
func expression(v string, next byte) bool {
	v = strings.TrimLeft(v, "&*!@([")
	end := skip(v, 0, len(v), func(c byte) bool { return isIdent(c) || c == '.' })
	head, tail := v[:end], v[end:]
	switch {
	case head == "" || isDigit(head[0]), generated(head) && !namesSecret(head) && !strings.Contains(head, "."):
		return false
	case tail == "" || tail == "!":
		object, _, isMember := strings.Cut(head, ".")
		if isMember && listed(object, " self this req request args opts options config settings form ") {
			return true
		}
		return isMember && (namesSecret(head) || !mixed(head) && !generated(head))
	case oneOf(tail[0], "([{<"):
		return oneOf(v[len(v)-1], "()[]{}>") || isQuote(next) || !mixed(v) || namesSecret(head)
	}
	return strings.HasPrefix(tail, "->") || strings.HasPrefix(tail, "::") || strings.HasPrefix(tail, "?.")
}

// Word lists for listed.
const (
	// technicalWords have digits yet belong to prose and type declarations.
	technicalWords = " base32 base58 base64 base64url sha1 sha256 sha512 sha-1 sha-256 sha-512 md5" +
		" argon2 argon2id pbkdf2 aes256 aes-256 ed25519 x25519 x509 hs256 rs256 es256 oauth2" +
		" utf8 utf-8 v1 v2 v3 v4 2fa 1password s3 k8s" +
		" int8 int16 int32 int64 uint8 uint16 uint32 uint64 i32 i64 u8 u16 u32 u64 bytes32 base64-encoded "

	hashers = " bcrypt scrypt yescrypt crypt pgcrypto "

	englishEndings = "ed ing ive ble ial cal nal ual tal ral ly ent ant ous ory ary ery tic ric fic nic ess ful ion" +
		" ity ate ete ure nce ncy ors ers ons nts als ies ter tor ier der ard ere ace ase ward word proof" +
		" es ts ns rs gs ms ds ps cs ks ten ugh nge age ize ise ine ime ode ect ock ack ist ism ify ook ath" +
		" mal hic ght ood ish ogy ite ice lar hip thy art"

	// descriptions are what declarations, forms and notes put where a value could be.
	descriptions = " string str text bytes int integer number bool boolean any unknown object varchar secretstr" +
		" optional required empty blank unset set missing invalid incorrect wrong expired unchanged changed same" +
		" ok yes no on off enabled disabled auto default include omit same-origin inherit read write" +
		" plain plaintext cleartext mandatory secure weak strong short long random forgotten lost sensitive" +
		" value flag flags option options auth argument parameter" +
		" instead too again here there it this that and or is was to the a an in with for from not "

	// weakPasswords are plain words common enough as passwords to outweigh a reading as code.
	weakPasswords = " postgres mysql redis root toor admin guest changeme changeit letmein qwerty welcome minioadmin "
)

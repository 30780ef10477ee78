package secret

import "strings"

// A kind is what a name says about the value given to it.
type kind uint8

const (
	ordinary   kind = iota
	maybeKey        // CACHE_KEY, sig, auth: secret only if the value looks generated
	token           // token, pass: also words of lexers, compilers and tests
	credential      // api_key, client_secret, access_token
	password        // any literal, even a dictionary word
	authorization
	cookie
)

const maxName = 64

// lastWord splits a name in snake, kebab, dotted or camel case before its last word.
func lastWord(name string) (rest, word string) {
	end := skipBack(name, len(name), maxName, func(c byte) bool { return !isLetter(c) })
	start := skipBack(name, end, maxName, isLower)
	if start == end {
		start = skipBack(name, end, maxName, isUpper)
	} else if isUpper(at(name, start-1)) {
		start--
	}
	return name[:start], name[start:end]
}

// classify goes by the end of a name: password_file and max_tokens hold no secret.
func classify(name string) kind {
	rest, word := lastWord(name)
	if rest != "" && isVariant(word) {
		rest, word = lastWord(rest)
	}
	if len(word) < 2 {
		return ordinary
	}
	var k kind
	switch word[len(word)-1] | 0x20 {
	case 'd', 'w', 's':
		k = passwordKind(rest, word)
	case 'e', 't', 'g', 'h', 'l':
		k = otherKind(rest, word)
	case 'n':
		k = tokenKind(rest, word)
	case 'y':
		k = keyKind(rest, word)
	}
	if k != ordinary && rest != "" {
		if _, before := lastWord(rest); listed(before, notSecretAfter) {
			return ordinary
		}
	}
	return k
}

// notSecretAfter lists words that turn a name into a switch or a reference.
const notSecretAfter = " no has is use ask show hide skip need needs require requires allow forgot existing public publishable "

// isVariant reports whether word may follow a secret's name, as in API_KEY_PROD.
func isVariant(word string) bool {
	switch len(word) {
	case 3, 4, 5, 7, 10, 12:
		return oneOf(word[0]|0x20, "bcdhpsv") && listed(word, " base confirm confirmation dev hex prod production staging value ")
	}
	return false
}

func passwordKind(rest, word string) kind {
	switch {
	case hasSuffixFold(word, "password"), hasSuffixFold(word, "passwd"), strings.EqualFold(word, "requirepass"):
		return password
	case strings.EqualFold(word, "pwd"), strings.EqualFold(word, "pw"), strings.EqualFold(word, "pass"):
		_, before := lastWord(rest)
		if listed(before, " db database mysql pg postgres redis mongo rabbitmq smtp mail email ftp ssh ldap proxy admin root user auth key store default ") {
			return password
		}
		if listed(before, " first second last next single multi should must ") {
			return maybeKey
		}
		return token
	case hasSuffixFold(word, "pass") && listed(word, " dbpass pgpass sshpass storepass keypass "):
		return password
	case strings.EqualFold(word, "credentials"), hasSuffixFold(word, "sessionid"), strings.EqualFold(word, "phpsessid"):
		return maybeKey
	}
	return ordinary
}

func otherKind(rest, word string) kind {
	switch {
	case hasSuffixFold(word, "passphrase"), hasSuffixFold(word, "passcode"):
		return password
	case hasSuffixFold(word, "secret"):
		return credential
	case strings.EqualFold(word, "cookie"):
		return cookie
	case strings.EqualFold(word, "auth"), strings.EqualFold(word, "credential"), word == "PAT", word == "sig" && rest == "":
		return maybeKey
	case word == "Signature" && (rest == "X-Amz-" || rest == "X-Goog-"):
		return credential
	}
	return ordinary
}

func tokenKind(rest, word string) kind {
	switch {
	case strings.EqualFold(word, "authorization"):
		return authorization
	case !hasSuffixFold(word, "token"):
		return ordinary
	}
	switch before := qualifier(rest, word, "token"); {
	case listed(before, " access api auth bearer bot oauth private refresh secret security session "):
		return credential
	case rest == "PublicKey", listed(before, " page next continuation cancellation progress bos eos pad unk sep cls mask stop start end per max "):
		return ordinary
	}
	return token
}

func keyKind(rest, word string) kind {
	if !hasSuffixFold(word, "key") {
		return ordinary
	}
	before := qualifier(rest, word, "key")
	switch {
	case listed(before, " access account api auth encryption master private secret signing subscription "):
		return credential
	case len(word) == len("key") && !listed(before, " cache foreign host idempotency object partition primary pub routing sort "):
		return maybeKey
	}
	return ordinary
}

// qualifier returns the word before noun, which may be fused with it as in APIKEY.
func qualifier(rest, word, noun string) string {
	if len(word) > len(noun) {
		return word[:len(word)-len(noun)]
	}
	_, before := lastWord(rest)
	return before
}

// isConstant reports whether name is written like an environment variable.
func isConstant(name string) bool { return some(name, isUpper) && !some(name, isLower) }

package secret

import "strings"

// A kind is what a name says about the value given to it. From ordinary to
// password, each kind is stronger evidence of a secret, and code compares them so.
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

// maxName is how much of a name is read.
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

// A nameRule gives the kind of the names whose last word is word, in any case.
type nameRule struct {
	word   string
	suffix bool // the last word may also just end in word, as PGPASSWORD does
	kind   kind
	// decide takes the place of kind where that depends on the spelling, or on the rest of the name.
	decide func(rest, word string) kind
}

// nameRules lists every word that makes a name telling. No word fits two rules.
var nameRules = []nameRule{
	{word: "password", suffix: true, kind: password},
	{word: "passwd", suffix: true, kind: password},
	{word: "passphrase", suffix: true, kind: password},
	{word: "passcode", suffix: true, kind: password},
	{word: "requirepass", kind: password},
	{word: "dbpass", kind: password},
	{word: "pgpass", kind: password},
	{word: "sshpass", kind: password},
	{word: "storepass", kind: password},
	{word: "keypass", kind: password},
	{word: "masterauth", kind: password},
	{word: "bindpw", kind: password},
	{word: "rootpw", kind: password},
	{word: "psk", kind: password},
	{word: "mnemonic", decide: mnemonicKind},
	{word: "pass", decide: passKind},
	{word: "pwd", decide: passKind},
	{word: "pw", decide: passKind},
	{word: "secret", suffix: true, kind: credential},
	{word: "token", suffix: true, decide: tokenKind},
	{word: "key", suffix: true, decide: keyKind},
	{word: "auth", kind: maybeKey},
	{word: "credential", kind: maybeKey},
	{word: "credentials", kind: maybeKey},
	{word: "sessionid", suffix: true, kind: maybeKey},
	{word: "phpsessid", kind: maybeKey},
	{word: "pat", decide: exactKind},
	{word: "sig", decide: exactKind},
	{word: "signature", decide: exactKind},
	{word: "authorization", kind: authorization},
	{word: "cookie", kind: cookie},
}

// nameRulesByEnd holds the rules by the last letter of their word, so that a name is compared with few of them.
var nameRulesByEnd = func() (index [26][]*nameRule) {
	for i := range nameRules {
		rule := &nameRules[i]
		last := lastLetter(rule.word)
		index[last] = append(index[last], rule)
	}
	return index
}()

// lastLetter returns the place in the alphabet of the letter that ends word.
func lastLetter(word string) byte { return (word[len(word)-1] | 0x20) - 'a' }

// classify goes by the end of a name: password_file and max_tokens hold no secret.
func classify(name string) kind {
	rest, word := lastWord(name)
	if rest != "" && isVariant(word) {
		rest, word = lastWord(rest)
	}
	if len(word) < 2 {
		return ordinary
	}
	for _, rule := range nameRulesByEnd[lastLetter(word)] {
		if (rule.suffix || len(word) == len(rule.word)) && hasSuffixFold(word, rule.word) {
			return rule.apply(rest, word)
		}
	}
	return ordinary
}

// classifyValue is [classify] for a place that holds a plain value, and no header.
func classifyValue(name string) kind {
	if k := classify(name); k <= password {
		return k
	}
	return token
}

// tells is [classify] for a value that looks like a secret itself, so that the name need say less. The
// telling word may be a plural, and others may follow it, as in API_KEYS_EU, unless they make the
// name that of something about the secret, as in API_KEY_ID.
func tells(name string) kind {
	const mostAfter = 3
	weakest := ordinary
	for after := 0; after <= mostAfter && len(name) > 1; after++ {
		k := classifyValue(name)
		rest, word := lastWord(name)
		if k == ordinary && hasSuffixFold(word, "s") {
			k = classifyValue(name[:len(rest)+len(word)-1])
		}
		switch {
		case listed(word, " salt pepper creds dockerconfigjson "), name == "keyString":
			return credential
		case word == "SEED" && rest != "":
			return token
		case k >= token:
			return k
		case after == 0:
			weakest = k
		}
		if rest == "" || endsInAttribute(name) {
			break
		}
		name = rest
	}
	return weakest
}

// endsInAttribute reports whether the last word of a name is something that a secret has, or a file's extension.
func endsInAttribute(name string) bool {
	rest, word := lastWord(name)
	return listed(word, attributes) || strings.HasSuffix(rest, ".") && listed(word, extensions)
}

// apply returns the kind of a name whose last word fits r.
func (r *nameRule) apply(rest, word string) kind {
	k := r.kind
	if r.decide != nil {
		k = r.decide(rest, word)
	}
	if k == ordinary || rest == "" {
		return k
	}
	if _, before := lastWord(rest); listed(before, notSecretAfter) {
		return ordinary
	}
	return k
}

// variants are the words that may follow a secret's name, as in API_KEY_PROD.
var variants = [...]string{"base", "confirm", "confirmation", "dev", "hex", "prod", "production", "staging", "value"}

func isVariant(word string) bool {
	for _, variant := range &variants {
		if len(word) == len(variant) && hasPrefixFold(word, variant) {
			return true
		}
	}
	return false
}

// Word lists for [listed], of what may come before a telling word.
const (
	// notSecretAfter turn any name into a switch or a reference.
	notSecretAfter = " no has is use ask show hide skip need needs require requires allow forgot existing" +
		" public publishable invalid wrong bad incorrect missing field label "

	// attributes come after a telling word instead, and make the name that of something else.
	attributes = " id ids name names file path dir url uri endpoint host address arn ref version type kind format" +
		" hash hasher digest fingerprint sha checksum algorithm algo encoder policy strategy provider backend manager" +
		" store mode model class header prefix suffix label hint message error regex pattern length size count limit" +
		" ttl timeout lifetime expiry expires at in issuer audience scope user username owner mint contract symbol" +
		" project repo region env vault namespace "
	extensions = " go js ts jsx tsx py rb rs java kt cs c h cpp php sh md txt log json yaml yml toml sql html "

	passwordOwners = " db database mysql pg postgres redis mongo rabbitmq smtp mail email ftp ssh ldap proxy" +
		" admin root user auth key store default "
	otherPasses = " first second last next single multi should must "

	secretTokens = " access api auth bearer bot oauth private refresh secret security session "
	plainTokens  = " page next continuation cancellation progress bos eos pad unk sep cls mask stop start end per max "

	secretKeys = " access account api auth encryption master private secret signing subscription" +
		" client functions license preshared unseal "
	plainKeys = " cache foreign host idempotency object partition primary pub routing sort "
)

// passKind judges "pass" and its like, which compilers and tests use too.
func passKind(rest, _ string) kind {
	_, before := lastWord(rest)
	switch {
	case listed(before, passwordOwners):
		return password
	case listed(before, otherPasses):
		return maybeKey
	}
	return token
}

// mnemonicKind judges the words that stand for a wallet's key. Assemblers and menus have mnemonics too.
func mnemonicKind(_, word string) kind {
	if word == "MNEMONIC" {
		return credential
	}
	return ordinary
}

// exactKind judges the words that tell of a secret in one spelling only.
func exactKind(rest, word string) kind {
	switch {
	case word == "PAT", word == "sig" && rest == "":
		return maybeKey
	case word == "Signature" && (rest == "X-Amz-" || rest == "X-Goog-"):
		return credential
	}
	return ordinary
}

func tokenKind(rest, word string) kind {
	before := qualifier(rest, word, "token")
	switch {
	case listed(before, secretTokens):
		return credential
	case rest == "PublicKey", listed(before, plainTokens):
		return ordinary
	}
	return token
}

func keyKind(rest, word string) kind {
	before := qualifier(rest, word, "key")
	switch {
	case listed(before, secretKeys):
		return credential
	case len(word) == len("key") && !listed(before, plainKeys):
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

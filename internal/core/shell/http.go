package shell

import (
	"path"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/pattern"
)

// A request is what a command line says of an HTTP request.
type request struct {
	method string
	paths  []string // of its addresses, without the query or a final slash
	body   string   // its data, one argument to a line
	hidden bool     // some of the data is in a file
	forge  bool     // it is gh api or glab api
	local  bool     // it goes to this machine
}

// request returns the request that c makes, if c is an HTTP client.
func (c call) request() (request, bool) {
	name := c.name()
	r := request{forge: oneOf(name, "gh glab") && len(c.args) > 1 && c.args[1] == "api"}
	if !r.forge && !oneOf(name, "curl wget http https xh") {
		return request{}, false
	}
	implied := "GET"
	for i := 1; i < len(c.args); i++ {
		flag, value, next := c.httpArgument(i)
		i = next
		switch {
		case oneOf(flag, "-X --request --method"):
			r.method = strings.ToUpper(value)
		case oneOf(flag, "-G --get"):
			r.method = "GET"
		case oneOf(flag, "-T --upload-file"):
			implied = "PUT"
		case c.sendsData(flag):
			implied = "POST"
			r.addData(flag, value, c.input)
		case flag != "" && flag != "--url":
		case oneOf(value, "GET HEAD POST PUT PATCH DELETE"):
			r.method = value
		default:
			r.addOperand(value)
			if oneOf(name, "http https xh") && r.body != "" && !strings.Contains(r.body, "==") {
				implied = "POST"
			}
		}
	}
	if r.method == "" {
		r.method = implied
	}
	return r, true
}

// httpArgument reads the argument at i: a flag with its value if it takes one, or
// an operand, which has no flag. It returns the index of the last word that it read.
func (c call) httpArgument(i int) (flag, value string, last int) {
	flag = c.args[i]
	switch {
	case !strings.HasPrefix(flag, "-"):
		return "", flag, i
	case strings.HasPrefix(flag, "--"):
		name, value, joined := strings.Cut(flag, "=")
		if joined {
			return name, value, i
		}
	default: // short flags may be run together, and the one with a value comes last
		at := strings.IndexFunc(flag[1:], func(letter rune) bool { return c.takesValue("-" + string(letter)) })
		if at < 0 {
			return flag, "", i
		}
		flag, value = "-"+flag[at+1:at+2], flag[at+2:]
		if value != "" {
			return flag, value, i
		}
	}
	if c.takesValue(flag) && i+1 < len(c.args) {
		return flag, c.args[i+1], i + 1
	}
	return flag, "", i
}

func (c call) takesValue(flag string) bool {
	switch c.name() {
	case "curl":
		if oneOf(flag, "-X -T -H -o -u -w -A -e -b -c -m -x -D --request --upload-file --url --output --user --proxy") {
			return true
		}
	case "gh", "glab":
		if oneOf(flag, "-X -H -q -t -p --jq --template --hostname") {
			return true
		}
	case "http", "https", "xh":
		return false // their --json and --form only choose an encoding
	}
	return c.sendsData(flag) || oneOf(flag, "--method --header")
}

func (c call) sendsData(flag string) bool {
	return strings.HasPrefix(flag, "--data") || strings.HasPrefix(flag, "--post-") ||
		oneOf(flag, "--json --form --field --raw-field --input") ||
		oneOf(c.name()+flag, "curl-d curl-F gh-f gh-F glab-f glab-F")
}

// addData adds a flag's value, or the here-document that it stands for, to the body.
func (r *request) addData(flag, value, input string) {
	name, file, inFile := strings.Cut(value, "=@")
	switch {
	case oneOf(flag, "--input --post-file"):
		name, file, inFile = "", value, true
	case strings.HasPrefix(value, "@"):
		name, file, inFile = "", value[1:], true
	default:
		name += "="
	}
	if inFile && file == "-" && input != "" {
		value, inFile = name+input, false
	}
	r.hidden = r.hidden || inFile
	r.body += value + "\n"
}

func (r *request) addOperand(operand string) {
	r.local = r.local || isLocal(operand)
	address, _, _ := strings.Cut(operand, "?")
	switch {
	case r.forge && operand == "api":
	case strings.Contains(address, "="): // a field, as HTTPie takes them
		r.body += operand + "\n"
	case r.forge, strings.Contains(address, "/"):
		r.paths = append(r.paths, strings.Trim(address, "/"))
	}
}

func isLocal(address string) bool {
	host := strings.TrimPrefix(strings.TrimPrefix(address, "http://"), "https://") + "/"
	starts := []string{"localhost:", "localhost/", "127.0.0.", "0.0.0.0", "[::1]", ":"}
	return slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(host, start) })
}

// acts leaves out requests to this machine, which are tests.
func (r request) acts() bool { return !r.local && !r.reads() }

// repeatable holds for a PUT, unless it is the one with which forges merge.
func (r request) repeatable() bool {
	return r.method == "PUT" && !slices.ContainsFunc(r.paths, func(p string) bool { return path.Base(p) == "merge" })
}

// reads reports whether the request plainly changes nothing. A POST can be one.
func (r request) reads() bool {
	if r.method != "POST" {
		return oneOf(r.method, "GET HEAD OPTIONS")
	}
	if r.isGraphQLQuery() || r.isRPCRead() {
		return true
	}
	return len(r.paths) > 0 && !slices.ContainsFunc(r.paths, func(p string) bool { return !r.readsAt(p) })
}

var (
	graphQLQuery = pattern.Lazy(`(?m)(^query=|"query\\?"\s*:\s*\\?")(\s|\\n)*(\{|(query|fragment)\b[^{"]*\{)`)
	rpcMethod    = pattern.Lazy(`"method\\?"\s*:\s*\\?"([^"\\]*)`)
	rpcRead      = pattern.Lazy(`^(initialize|ping|notifications/initialized|[\w/]+/(list|read|get)|` +
		`([a-z0-9]+[._])?(get|list)([A-Z_]\w*)?|eth_(call|blockNumber|chainId|estimateGas|gasPrice))$`)
	writingWord = pattern.Lazy(`(?i)(\b|\\n)(mutation|insert|into|update|upsert|delete|merge|replace|set|create|` +
		`alter|drop|truncate|grant|revoke|call|exec|execute)\b`)
)

func (r request) isGraphQLQuery() bool {
	return graphQLQuery().MatchString(r.body) && !strings.Contains(r.body, "mutation")
}

// isRPCRead goes by the names of the methods in a JSON-RPC call or batch.
func (r request) isRPCRead() bool {
	if !strings.Contains(r.body, "jsonrpc") {
		return false
	}
	methods := rpcMethod().FindAllStringSubmatch(r.body, -1)
	for _, m := range methods {
		if !rpcRead().MatchString(m[1]) || strings.Contains(strings.ToLower(m[1]), "create") {
			return false
		}
	}
	return len(methods) > 0
}

// readsAt reports whether a POST to a path only reads.
func (r request) readsAt(p string) bool {
	if r.forge {
		first, _, _ := strings.Cut(p, "/")
		return oneOf(first, "search markdown")
	}
	last := p[strings.LastIndexAny(p, "/:")+1:]    // Google's APIs put the verb after a colon
	if oneOf(last, "query query_range runQuery") { // some take any SQL
		return !r.hidden && !strings.Contains(r.body, dynamic) && !writingWord().MatchString(r.body)
	}
	return oneOf(last, "search _search _msearch _count _mget batchGet git-upload-pack count_tokens embeddings")
}

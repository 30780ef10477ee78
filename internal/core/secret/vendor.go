package secret

import (
	"strings"
	"sync"
)

// A vendor rule describes a token by its prefix and the run that follows it.
type vendor struct {
	prefix   string
	body     func(byte) bool
	min, max int // length of the body; max 0 means no limit
	traits   trait
}

type trait uint8

const (
	// common marks a prefix that ordinary names have too, so the body must look generated.
	common trait = 1 << iota
	// address marks a prefix that is no part of the secret and stays readable.
	address
)

func isPath(c byte) bool      { return isSlug(c) || c == '/' }
func isAnyBase64(c byte) bool { return isBase64(c) || c == '-' || c == '_' }

// The first rule that fits wins. Each prefix starts with a letter or a digit, and has two bytes or more.
var vendors = [...]vendor{
	{"ghp_", isAlnum, 20, 0, 0}, // GitHub
	{"gho_", isAlnum, 20, 0, 0},
	{"ghu_", isAlnum, 20, 0, 0},
	{"ghs_", isName, 20, 0, 0},
	{"ghr_", isAlnum, 20, 0, 0},
	{"github_pat_", isIdent, 36, 0, 0},
	{"glpat-", isName, 20, 0, 0}, // GitLab
	{"gldt-", isName, 20, 0, 0},
	{"glrt-", isName, 20, 0, 0},
	{"glptt-", isName, 20, 0, 0},
	{"glcbt-", isName, 20, 0, 0},
	{"glft-", isName, 20, 0, 0},
	{"gloas-", isName, 20, 0, 0},
	{"glsoat-", isName, 20, 0, 0},
	{"glagent-", isName, 20, 0, 0},
	{"GR1348941", isSlug, 20, 0, 0},
	{"sk-ant-", isSlug, 32, 0, 0},  // Anthropic
	{"sk-proj-", isSlug, 32, 0, 0}, // OpenAI
	{"sk-svcacct-", isSlug, 32, 0, 0},
	{"sk-admin-", isSlug, 32, 0, 0},
	{"sk-", isAlnum, 32, 0, 0},
	{"sk-", isSlug, 20, 0, common},    // the many services that copy OpenAI's form
	{"AKIA", isUpperAlnum, 16, 16, 0}, // AWS
	{"ASIA", isUpperAlnum, 16, 16, 0},
	{"ABIA", isUpperAlnum, 16, 16, 0},
	{"ACCA", isUpperAlnum, 16, 16, 0},
	{"ABSK", isBase64, 100, 0, 0},
	{"AIza", isSlug, 35, 35, 0}, // Google
	{"ya29.", isName, 20, 0, 0},
	{"GOCSPX-", isSlug, 20, 0, 0},
	{"1//0", isSlug, 40, 0, common},
	{"xoxa-", isSlug, 20, 0, 0}, // Slack
	{"xoxb-", isSlug, 20, 0, 0},
	{"xoxc-", isSlug, 20, 0, 0},
	{"xoxe-", isSlug, 20, 0, 0},
	{"xoxp-", isSlug, 20, 0, 0},
	{"xoxr-", isSlug, 20, 0, 0},
	{"xoxs-", isSlug, 20, 0, 0},
	{"xapp-1-", isSlug, 20, 0, 0},
	{"hooks.slack.com/services/", isPath, 30, 0, address},
	{"hooks.slack.com/workflows/", isPath, 30, 0, address},
	{"hooks.slack.com/triggers/", isPath, 30, 0, address},
	{"discord.com/api/webhooks/", isPath, 50, 0, address},
	{"discordapp.com/api/webhooks/", isPath, 50, 0, address},
	{"sk_live_", isAlnum, 16, 0, 0}, // Stripe
	{"sk_test_", isAlnum, 16, 0, 0},
	{"rk_live_", isAlnum, 16, 0, 0},
	{"rk_test_", isAlnum, 16, 0, 0},
	{"whsec_", isBase64, 24, 0, 0},
	{"npm_", isAlnum, 36, 0, 0},
	{"baton_", isHex, 64, 64, 0},
	{"pypi-AgE", isSlug, 40, 0, 0},
	{"rubygems_", isHex, 48, 48, 0},
	{"dckr_pat_", isSlug, 20, 0, 0}, // Docker Hub
	{"hf_", isAlnum, 30, 0, 0},      // Hugging Face
	{"SG.", isName, 60, 0, 0},       // SendGrid
	{"SK", isHex, 32, 32, 0},        // Twilio
	{"xkeysib-", isSlug, 64, 0, 0},  // Brevo
	{"dop_v1_", isHex, 64, 64, 0},   // DigitalOcean
	{"doo_v1_", isHex, 64, 64, 0},
	{"dor_v1_", isHex, 64, 64, 0},
	{"hvs.", isSlug, 24, 0, 0}, // Vault
	{"hvb.", isSlug, 24, 0, 0},
	{"hvr.", isSlug, 24, 0, 0},
	{"AGE-SECRET-KEY-", isSlug, 50, 0, 0},
	{"shpat_", isHex, 32, 0, 0}, // Shopify
	{"shpca_", isHex, 32, 0, 0},
	{"shppa_", isHex, 32, 0, 0},
	{"shpss_", isHex, 32, 0, 0},
	{"sq0atp-", isSlug, 22, 0, 0}, // Square
	{"sq0csp-", isSlug, 22, 0, 0},
	{"glsa_", isIdent, 32, 0, 0}, // Grafana
	{"glc_", isBase64, 32, 0, common},
	{"sntrys_", isAnyBase64, 40, 0, 0}, // Sentry
	{"sntryu_", isHex, 64, 0, 0},
	{"pscale_tkn_", isSlug, 32, 0, 0}, // PlanetScale
	{"pscale_pw_", isSlug, 32, 0, 0},
	{"sbp_", isHex, 40, 0, 0}, // Supabase
	{"sb_secret_", isSlug, 22, 0, common},
	{"dp.pt.", isName, 40, 0, 0}, // Doppler
	{"dp.st.", isName, 40, 0, 0},
	{"gsk_", isAlnum, 48, 0, 0},                            // Groq
	{"xai-", isAlnum, 60, 0, 0},                            // xAI
	{"pplx-", isAlnum, 40, 0, 0},                           // Perplexity
	{"r8_", isAlnum, 37, 37, 0},                            // Replicate
	{"nvapi-", isSlug, 60, 0, 0},                           // NVIDIA
	{"lsv2_", isIdent, 40, 0, 0},                           // LangSmith
	{"dapi", isHex, 32, 32, 0},                             // Databricks
	{"lin_api_", isAlnum, 40, 0, 0},                        // Linear
	{"ntn_", isAlnum, 40, 0, 0},                            // Notion
	{"figd_", isSlug, 40, 0, 0},                            // Figma
	{"ATATT3", isAnyBase64, 100, 0, 0},                     // Atlassian
	{"PMAK-", isSlug, 50, 0, 0},                            // Postman
	{"NRAK-", isUpperAlnum, 27, 27, 0},                     // New Relic
	{"nfp_", isAlnum, 36, 0, 0},                            // Netlify
	{"pul-", isHex, 40, 40, 0},                             // Pulumi
	{"tskey-", isSlug, 24, 0, common},                      // Tailscale
	{"fm2_", isAnyBase64, 100, 0, 0},                       // Fly.io
	{"HRKU-", isSlug, 36, 0, 0},                            // Heroku
	{"pcsk_", isIdent, 60, 0, 0},                           // Pinecone
	{"tvly-", isSlug, 32, 0, common},                       // Tavily
	{"rnd_", isAlnum, 28, 0, common},                       // Render
	{"re_", isIdent, 32, 36, common},                       // Resend
	{"secret_", isAlnum, 43, 43, common},                   // Notion, formerly
	{"ops_eyJ", isAnyBase64, 100, 0, 0},                    // 1Password
	{"atlasv1.", isSlug, 60, 0, address},                   // Terraform Cloud
	{"LS0tLS1CRUdJTiBQUklWQVRFIEtFWS", isBase64, 40, 0, 0}, // PEM private keys, encoded once more as in a kubeconfig
	{"LS0tLS1CRUdJTiBSU0EgUFJJVkFURS", isBase64, 40, 0, 0},
	{"LS0tLS1CRUdJTiBFQyBQUklWQVRFIE", isBase64, 40, 0, 0},
	{"LS0tLS1CRUdJTiBPUEVOU1NIIFBSSV", isBase64, 40, 0, 0},
}

// A pairSet holds the first two bytes, both ASCII, of a number of words.
type pairSet [128 * 128 / 64]uint64

func pairBit(word string) (index int, bit uint64) {
	n := int(word[0]&0x7f)<<7 | int(word[1]&0x7f)
	return n / 64, 1 << (n % 64)
}

// vendorStarts lets nearly every word skip the table, and vendorsByInitial lets the others skip most
// of it. They are built on first use.
var (
	vendorStarts     pairSet
	vendorsByInitial [128][]*vendor
	vendorStartsOnce sync.Once
)

func indexVendors() {
	for i := range vendors {
		index, bit := pairBit(vendors[i].prefix)
		vendorStarts[index] |= bit
		initial := vendors[i].prefix[0]
		vendorsByInitial[initial] = append(vendorsByInitial[initial], &vendors[i])
	}
}

// vendorWindow is how much of a body is read to judge it. It exceeds every min and max.
const vendorWindow = 128

// vendorToken hides a token that starts at i, where a word starts and at least two bytes are left.
func (sc *scanner) vendorToken(i int) bool {
	s := sc.text[i:]
	if strings.HasPrefix(s, "eyJ") {
		return sc.jwt(i)
	}
	vendorStartsOnce.Do(indexVendors)
	if index, bit := pairBit(s); vendorStarts[index]&bit == 0 {
		return false
	}
	for _, v := range vendorsByInitial[s[0]] {
		if v.prefix[1] != s[1] || !strings.HasPrefix(s, v.prefix) || !v.fits(s[len(v.prefix):]) {
			continue
		}
		from := i
		if v.traits&address != 0 {
			from += len(v.prefix)
		}
		end := i + len(strings.TrimRight(s[:skip(s, len(v.prefix), len(s), v.body)], "."))
		if sc.hide(from, end) && v.prefix[0] == 'A' && v.max == awsKeyIDBody {
			sc.awsSecretAfter(end)
		}
		return true
	}
	return false
}

// fits reports whether rest starts with a body of this vendor's form.
func (v *vendor) fits(rest string) bool {
	body := rest[:skip(rest, 0, vendorWindow, v.body)]
	switch {
	case len(body) < v.min:
		return false
	case v.max > 0 && (len(body) > v.max || isAlnum(at(rest, len(body)))):
		return false
	case v.traits&common != 0 && !generated(body):
		return false
	}
	return !masked(body) && !spelledOut(body)
}

const (
	awsKeyIDBody = 16
	awsSecretLen = 40
)

// awsSecretAfter hides a secret key that directly follows its key id, as in the
// CSV file AWS hands out. It has no prefix of its own.
func (sc *scanner) awsSecretAfter(i int) {
	s := sc.text
	from := skip(s, i, 8, func(c byte) bool { return oneOf(c, " \t\r\n,:;\"'") })
	to := skip(s, from, awsSecretLen+1, isBase64)
	if v := s[from:to]; len(v) == awsSecretLen && some(v, isUpper) && some(v, isLower) && !strings.Contains(v, "=") {
		sc.hide(from, to)
	}
}

// jwt hides a JSON Web Token, signed or encrypted, whole or cut off after its header.
func (sc *scanner) jwt(i int) bool {
	s := sc.text
	if before := at(s, i-1); before == '-' || before == '_' {
		// Inside a run, the same bytes could be read once for every "eyJ" in it.
		if at(s, skip(s, i, vendorWindow, isSlug)) != '.' {
			return false
		}
	}
	dot := skip(s, i, len(s), isSlug)
	if dot-i < 12 || !strings.HasPrefix(s[dot:], ".") {
		return false
	}
	if !strings.HasPrefix(s[dot:], ".ey") && skip(s, dot+1, 20, isName) < dot+21 {
		return false
	}
	if strings.HasPrefix(s[dot:], "...") {
		return false
	}
	return sc.hide(i, i+len(strings.TrimRight(s[i:skip(s, dot, len(s), isName)], ".")))
}

// telegramToken hides a bot token, "<bot id>:AA…", whose colon is at i.
func (sc *scanner) telegramToken(i int) bool {
	s := sc.text
	if !strings.HasPrefix(s[i:], ":AA") {
		return false
	}
	from, to := skipBack(s, i, 17, isDigit), skip(s, i+1, 40, isSlug)
	id, key := i-from, to-i-1
	return id >= 6 && id <= 16 && key >= 33 && key <= 36 && sc.hide(from, to)
}

// Package vendors lists the forms of the tokens that services hand out, by their prefixes.
package vendors

import (
	"strings"
	"sync"
)

// A Rule describes a token by its prefix and the run that follows it.
type Rule struct {
	Prefix   string
	Alphabet string // of the body
	Min, Max int    // length of the body; Max 0 means no limit
	Traits   Trait
}

// InBody reports whether a body may have c.
func (r *Rule) InBody(c byte) bool { return strings.IndexByte(r.Alphabet, c) >= 0 }

// A Trait is something special about a prefix.
type Trait uint8

const (
	// Common marks a prefix that ordinary names have too, so the body must look generated.
	Common Trait = 1 << iota
	// Address marks a prefix that is no part of the secret and stays readable.
	Address
)

// The alphabets of bodies.
const (
	digits     = "0123456789"
	hex        = digits + "abcdefABCDEF"
	upperAlnum = digits + "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	alnum      = upperAlnum + "abcdefghijklmnopqrstuvwxyz"
	ident      = alnum + "_"
	slug       = ident + "-"
	name       = slug + "."
	path       = slug + "/"
	base64     = alnum + "+/="
	anyBase64  = base64 + "-_"
)

// AWSKeyIDBody is the length of the body of an AWS key's id.
const AWSKeyIDBody = 16

// Rules has them all, and the first that fits wins. Each prefix starts with a letter or a digit, and has
// two bytes or more.
var Rules = [...]Rule{
	{"ghp_", alnum, 20, 0, 0}, // GitHub
	{"gho_", alnum, 20, 0, 0},
	{"ghu_", alnum, 20, 0, 0},
	{"ghs_", name, 20, 0, 0},
	{"ghr_", alnum, 20, 0, 0},
	{"github_pat_", ident, 36, 0, 0},
	{"glpat-", name, 20, 0, 0}, // GitLab
	{"gldt-", name, 20, 0, 0},
	{"glrt-", name, 20, 0, 0},
	{"glptt-", name, 20, 0, 0},
	{"glcbt-", name, 20, 0, 0},
	{"glft-", name, 20, 0, 0},
	{"gloas-", name, 20, 0, 0},
	{"glsoat-", name, 20, 0, 0},
	{"glagent-", name, 20, 0, 0},
	{"GR1348941", slug, 20, 0, 0},
	{"sk-ant-", slug, 32, 0, 0},  // Anthropic
	{"sk-proj-", slug, 32, 0, 0}, // OpenAI
	{"sk-svcacct-", slug, 32, 0, 0},
	{"sk-admin-", slug, 32, 0, 0},
	{"sk-", alnum, 32, 0, 0},
	{"sk-", slug, 20, 0, Common},    // the many services that copy OpenAI's form
	{"AKIA", upperAlnum, 16, 16, 0}, // AWS
	{"ASIA", upperAlnum, 16, 16, 0},
	{"ABIA", upperAlnum, 16, 16, 0},
	{"ACCA", upperAlnum, 16, 16, 0},
	{"ABSK", base64, 100, 0, 0},
	{"AIza", slug, 35, 35, 0}, // Google
	{"ya29.", name, 20, 0, 0},
	{"GOCSPX-", slug, 20, 0, 0},
	{"1//0", slug, 40, 0, Common},
	{"xoxa-", slug, 20, 0, 0}, // Slack
	{"xoxb-", slug, 20, 0, 0},
	{"xoxc-", slug, 20, 0, 0},
	{"xoxe-", slug, 20, 0, 0},
	{"xoxp-", slug, 20, 0, 0},
	{"xoxr-", slug, 20, 0, 0},
	{"xoxs-", slug, 20, 0, 0},
	{"xapp-1-", slug, 20, 0, 0},
	{"hooks.slack.com/services/", path, 30, 0, Address},
	{"hooks.slack.com/workflows/", path, 30, 0, Address},
	{"hooks.slack.com/triggers/", path, 30, 0, Address},
	{"discord.com/api/webhooks/", path, 50, 0, Address},
	{"discordapp.com/api/webhooks/", path, 50, 0, Address},
	{"sk_live_", alnum, 16, 0, 0}, // Stripe
	{"sk_test_", alnum, 16, 0, 0},
	{"rk_live_", alnum, 16, 0, 0},
	{"rk_test_", alnum, 16, 0, 0},
	{"whsec_", base64, 24, 0, 0},
	{"npm_", alnum, 36, 0, 0},
	{"baton_", hex, 64, 64, 0},
	{"pypi-AgE", slug, 40, 0, 0},
	{"rubygems_", hex, 48, 48, 0},
	{"dckr_pat_", slug, 20, 0, 0}, // Docker Hub
	{"hf_", alnum, 30, 0, 0},      // Hugging Face
	{"SG.", name, 60, 0, 0},       // SendGrid
	{"SK", hex, 32, 32, 0},        // Twilio
	{"xkeysib-", slug, 64, 0, 0},  // Brevo
	{"dop_v1_", hex, 64, 64, 0},   // DigitalOcean
	{"doo_v1_", hex, 64, 64, 0},
	{"dor_v1_", hex, 64, 64, 0},
	{"hvs.", slug, 24, 0, 0}, // Vault
	{"hvb.", slug, 24, 0, 0},
	{"hvr.", slug, 24, 0, 0},
	{"AGE-SECRET-KEY-", slug, 50, 0, 0},
	{"shpat_", hex, 32, 0, 0}, // Shopify
	{"shpca_", hex, 32, 0, 0},
	{"shppa_", hex, 32, 0, 0},
	{"shpss_", hex, 32, 0, 0},
	{"sq0atp-", slug, 22, 0, 0}, // Square
	{"sq0csp-", slug, 22, 0, 0},
	{"glsa_", ident, 32, 0, 0}, // Grafana
	{"glc_", base64, 32, 0, Common},
	{"sntrys_", anyBase64, 40, 0, 0}, // Sentry
	{"sntryu_", hex, 64, 0, 0},
	{"pscale_tkn_", slug, 32, 0, 0}, // PlanetScale
	{"pscale_pw_", slug, 32, 0, 0},
	{"sbp_", hex, 40, 0, 0}, // Supabase
	{"sb_secret_", slug, 22, 0, Common},
	{"dp.pt.", name, 40, 0, 0}, // Doppler
	{"dp.st.", name, 40, 0, 0},
	{"gsk_", alnum, 48, 0, 0},                            // Groq
	{"xai-", alnum, 60, 0, 0},                            // xAI
	{"pplx-", alnum, 40, 0, 0},                           // Perplexity
	{"r8_", alnum, 37, 37, 0},                            // Replicate
	{"nvapi-", slug, 60, 0, 0},                           // NVIDIA
	{"lsv2_", ident, 40, 0, 0},                           // LangSmith
	{"dapi", hex, 32, 32, 0},                             // Databricks
	{"lin_api_", alnum, 40, 0, 0},                        // Linear
	{"ntn_", alnum, 40, 0, 0},                            // Notion
	{"figd_", slug, 40, 0, 0},                            // Figma
	{"ATATT3", anyBase64, 100, 0, 0},                     // Atlassian
	{"PMAK-", slug, 50, 0, 0},                            // Postman
	{"NRAK-", upperAlnum, 27, 27, 0},                     // New Relic
	{"nfp_", alnum, 36, 0, 0},                            // Netlify
	{"pul-", hex, 40, 40, 0},                             // Pulumi
	{"tskey-", slug, 24, 0, Common},                      // Tailscale
	{"fm2_", anyBase64, 100, 0, 0},                       // Fly.io
	{"HRKU-", slug, 36, 0, 0},                            // Heroku
	{"pcsk_", ident, 60, 0, 0},                           // Pinecone
	{"tvly-", slug, 32, 0, Common},                       // Tavily
	{"rnd_", alnum, 28, 0, Common},                       // Render
	{"re_", ident, 32, 36, Common},                       // Resend
	{"secret_", alnum, 43, 43, Common},                   // Notion, formerly
	{"ops_eyJ", anyBase64, 100, 0, 0},                    // 1Password
	{"atlasv1.", slug, 60, 0, Address},                   // Terraform Cloud
	{"LS0tLS1CRUdJTiBQUklWQVRFIEtFWS", base64, 40, 0, 0}, // PEM private keys, encoded once more as in a kubeconfig
	{"LS0tLS1CRUdJTiBSU0EgUFJJVkFURS", base64, 40, 0, 0},
	{"LS0tLS1CRUdJTiBFQyBQUklWQVRFIE", base64, 40, 0, 0},
	{"LS0tLS1CRUdJTiBPUEVOU1NIIFBSSV", base64, 40, 0, 0},
}

// A pairSet holds the first two bytes, both ASCII, of a number of words.
type pairSet [128 * 128 / 64]uint64

func pairBit(word string) (index int, bit uint64) {
	n := int(word[0]&0x7f)<<7 | int(word[1]&0x7f)
	return n / 64, 1 << (n % 64)
}

// starts lets nearly every word skip the table, and byInitial lets the others skip most
// of it. They are built on first use.
var (
	starts    pairSet
	byInitial [128][]*Rule
	indexOnce sync.Once
)

func indexRules() {
	for i := range Rules {
		index, bit := pairBit(Rules[i].Prefix)
		starts[index] |= bit
		initial := Rules[i].Prefix[0]
		byInitial[initial] = append(byInitial[initial], &Rules[i])
	}
}

// Candidates returns, in order, rules among which are all those whose prefix starts s. For most words it
// returns none. s must start with an ASCII letter or digit, and have two bytes or more.
func Candidates(s string) []*Rule {
	indexOnce.Do(indexRules)
	if index, bit := pairBit(s); starts[index]&bit == 0 {
		return nil
	}
	return byInitial[s[0]]
}

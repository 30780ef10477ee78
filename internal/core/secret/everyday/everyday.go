// Package everyday knows the words that talk about software is full of.
package everyday

import "strings"

// Phrase reports whether v is such a word, or a pair of them, in any case. To mask such a password
// would shred other text, and where the markers stood would give it away.
func Phrase(v string) bool {
	words := strings.FieldsFunc(strings.ToLower(v), func(r rune) bool { return r == '_' || r == '-' || r == ' ' })
	if len(words) > 2 {
		return false
	}
	for _, word := range words {
		if !isWord(word) {
			return false
		}
	}
	return true
}

func isWord(word string) bool {
	for _, ending := range [...]string{"", "s", "d", "ed", "ing"} {
		stem, ok := strings.CutSuffix(word, ending)
		if !ok {
			continue
		}
		for _, list := range [...]string{stockPasswords, softwareWords, recordWords} {
			if strings.Contains(list, " "+stem+" ") {
				return true
			}
		}
	}
	return false
}

// Each word of these lists has a space on both sides.
const (
	// stockPasswords are what samples and local set-ups use, often the name of the service.
	stockPasswords = "" +
		" admin administrator airflow cassandra change changeit changeme clickhouse default dev developer" +
		" development django docker elastic elasticsearch example grafana guest insecure jenkins keycloak" +
		" laravel local localhost mariadb me minioadmin mongo mongodb mysql nothing opensearch passphrase" +
		" passwd password postgres postgresql production rabbitmq redis root sample sandbox secret staging" +
		" supabase superset symfony test ubuntu unused vagrant wordpress "

	softwareWords = "" +
		" access account address api app application authentication authorization backend backup because" +
		" between branch browser build cache client cluster commit compile component compose config" +
		" configuration connect connection container controller create credential customer data database db" +
		" debug delete dependency deploy deployment directory document download environment error feature" +
		" frontend generate handler import index install integration interface internal key library login" +
		" manager master migration module network package pass payment pipeline platform private problem" +
		" process product program project public query release remote replace repository require return review" +
		" schema script security server service setting should something storage support system template" +
		" timeout token update upload user variable version warning website without worker "

	// recordWords give transcripts and baton's own output their structure.
	recordWords = "" +
		" agent approve assistant attachment authority call challenge check close command complete constraint" +
		" content context current decision description effect event evidence exit fail file finding function" +
		" goal handoff id input instruction item message meta metadata model msg name observe output path" +
		" payload prompt propose question reason receipt refute reject request response result rule session" +
		" standing start status stderr stdout subagent subtype success summary supersede task think timestamp" +
		" tool turn type unconfirmed use verified verify "
)

package store_test

import (
	"fmt"
	"testing"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/local/store"
)

func search(t *testing.T, dir, question string) (best string, found store.Found) {
	t.Helper()
	must(t, store.Read(t.Context(), dir, func(tx *store.Tx) (err error) {
		found, err = tx.Search(store.Search{Question: question, Among: store.Query{Kinds: ledger.Authored(), Live: true}, Limit: 5})
		return err
	}))
	if len(found.Records) > 0 {
		best = found.Records[0].Text()
	}
	return best, found
}

func TestSearch(t *testing.T) {
	const (
		redis    = "We dropped Redis caching because it needs another service"
		russian  = "Не используем кэширование заказов в базе данных"
		japanese = "注文履歴のキャッシュは使わないことに決めた。猫は無関係"
		korean   = "데이터베이스를 변경하지 마세요"
		french   = "Le café ferme à minuit"
		code     = "parseOrderHistory in db/pool.go leaks max_conns"
		hindi    = "डेटाबेस को मत बदलो"
	)
	dir := t.TempDir()
	add(t, dir, redis, russian, japanese, korean, french, code, hindi, "The service is why we are on call")
	for question, want := range map[string]string{
		"Why didn't we use Redis?": redis,
		"what about the cache?":    redis,
		`"redis" AND (NOT x*) -y:`: redis,
		"Почему база без заказа?":  russian,
		"КЭШИРОВАНИЯ":              russian,
		"なぜキャッシュを使わないのですか？":        japanese,
		"履歴":            japanese,
		"猫":             japanese,
		"ｷｬｯｼｭ":         japanese,
		"데이터베이스는?":      korean,
		"cafe":          french,
		"order history": code,
		"db/pool.go":    code,
		"max_conns":     code,
		"डेटाबेस?":      hindi,
		"kubernetes":    "",
		`?! "" * ' \ ́`: "",
	} {
		if got, _ := search(t, dir, question); got != want {
			t.Errorf("%s: got %q, want %q", question, got, want)
		}
	}
}

func TestSearchIsBoundedAndSaysSo(t *testing.T) {
	dir, texts := t.TempDir(), []string{"alpha beta together"}
	for i := range 2100 {
		texts = append(texts, fmt.Sprint([]string{"alpha ", "beta "}[i%2], i))
	}
	add(t, dir, texts...)
	if best, found := search(t, dir, "alpha beta"); best != texts[0] || !found.Bounded || len(found.Records) != 5 || found.More == 0 {
		t.Errorf("best %q, bounded %v, %d hits and %d more", best, found.Bounded, len(found.Records), found.More)
	}
	if _, found := search(t, dir, "together"); found.Bounded {
		t.Error("a rare word is reported as bounded")
	}
}

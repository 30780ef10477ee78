package infer_test

import (
	"testing"

	"github.com/baton/baton/internal/core/trail/trailtest"
)

func TestEachLanguageHasWordsForARuleAndACause(t *testing.T) {
	for _, tt := range []struct{ language, request, rule, cause string }{
		{"English", "Make it faster. ", "Never change the schema.", "The root cause is a missing index on the date."},
		{"German", "Mach es schneller. ", "Niemals das Schema ändern.", "Die Ursache ist ein fehlender Index auf dem Datum."},
		{"French", "Accélère la page. ", "Ne touche pas au schéma.", "La cause est un index manquant sur la date."},
		{"Spanish", "Hazlo más rápido. ", "No toques el esquema.", "La causa es que falta un índice sobre la fecha."},
		{"Russian", "Ускорь страницу. ", "Не трогай схему.", "Причина в том, что по дате нет индекса."},
		{"Chinese", "把它改快一点。", "不要改表结构。", "原因是日期列上缺少索引。"},
		{"Japanese", "速くしてください。", "スキーマは変えないで。", "原因は日付にインデックスがないことです。"},
	} {
		t.Run(tt.language, func(t *testing.T) {
			session := trailtest.New().User(tt.request + tt.rule).Answer(tt.cause)
			rules := digest(session).Rules
			if len(rules) != 1 || rules[0].Text() != tt.rule {
				t.Errorf("got the rules %v, want only %q", rules, tt.rule)
			}
			if got, want := lessons(session), "cause | "+tt.cause; got != want {
				t.Errorf("got the lessons %q, want %q", got, want)
			}
		})
	}
}

package brief_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/tiktoken-go/tokenizer/codec"

	"github.com/baton/baton/internal/core/brief"
	"github.com/baton/baton/internal/core/brief/page"
)

func TestTokensIsCloseToARealTokenizer(t *testing.T) {
	file := func(path string) string {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		return string(data)
	}
	var hashes strings.Builder
	for i := range 50 {
		fmt.Fprintf(&hashes, "%x  file%d\n", sha256.Sum256([]byte{byte(i)}), i)
	}
	tokenizer := codec.NewO200kBase()
	for name, text := range map[string]string{
		"prose":    strings.Join(strings.Fields(file("../../../LICENSE")), " "),
		"Go":       file("page/page.go"),
		"a brief":  brief.Write(busy(200)).Text,
		"hashes":   hashes.String(),
		"Russian":  "Не трогай модуль оплаты, он сейчас проходит аудит. Сначала выясни, почему страница заказов открывается так медленно.",
		"Japanese": "支払いのモジュールは監査中なので変更しないでください。まず注文ページが遅い理由を調べてください。",
	} {
		actual, err := tokenizer.Count(text)
		ratio := float64(page.Tokens(text)) / float64(actual)
		if t.Logf("%s: %.2f", name, ratio); err != nil || ratio < 0.85 || ratio > 1.2 {
			t.Errorf("%s: estimated %d tokens of %d (error %v)", name, page.Tokens(text), actual, err)
		}
	}
}
